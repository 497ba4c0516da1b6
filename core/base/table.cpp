#include "core/base/table.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

namespace ballast {
namespace {

void append(std::string& /*csv*/, std::monostate /*nothing*/) {}

void append(std::string& csv, const std::string& text) {
  const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
  const bool needsQuotes = text.find_first_of(",;\"\t\r\n") != std::string::npos;
  if (needsQuotes) csv += '"';
  if (looksLikeFormula) csv += '\'';
  csv += needsQuotes ? boost::algorithm::replace_all_copy(text, "\"", "\"\"") : text;
  if (needsQuotes) csv += '"';
}

template <class Number>
void append(std::string& csv, Number number) {
  fmt::format_to(std::back_inserter(csv), "{}", number);
}

}  // namespace

void appendCsvRow(std::string& csv, const std::vector<Entry>& row) {
  for (const Entry& entry : row) {
    if (&entry != &row.front()) csv += ',';
    std::visit([&](const auto& value) { append(csv, value); }, entry.value);
  }
  csv += '\n';
}

std::string toCsv(const Table& table) {
  std::string csv;
  appendCsvRow(csv, {table.columns.begin(), table.columns.end()});
  for (const auto& row : table.rows) appendCsvRow(csv, row);
  return csv;
}

}  // namespace ballast
