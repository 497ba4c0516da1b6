#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ballast {

/// One entry of a table: nothing, a count, a measurement or text.
struct Entry {
  Entry() = default;
  Entry(int number) : value(int64_t{number}) {}
  Entry(int64_t number) : value(number) {}
  Entry(double number) : value(number) {}
  Entry(std::optional<double> number) {
    if (number) value = *number;
  }
  Entry(std::string text) : value(std::move(text)) {}
  Entry(const char* text) : value(std::string(text)) {}

  std::variant<std::monostate, int64_t, double, std::string> value;
};

inline Entry orUndefined(std::optional<double> number) {
  return number ? Entry(*number) : Entry("undefined");
}

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Entry>> rows = {};
};

/// Appends one line of CSV. Numbers keep every digit. Text that a spreadsheet would run as a
/// formula gets a leading apostrophe.
void appendCsvRow(std::string& csv, const std::vector<Entry>& row);

std::string toCsv(const Table& table);

}  // namespace ballast
