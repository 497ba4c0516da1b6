#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace ballast {

/// Reads columns of numbers from CSV as people and spreadsheets save it: with any usual separator,
/// decimal commas, a title above the header, and empty rows. Errors are InputErrors with the line.
class CsvReader {
 public:
  enum class Kind { Any, Whole, Share };  ///< A share may be written with %.

  /// The header is the first line with all of `columns`. `expected` ends the error if none is.
  CsvReader(std::istream& text, const std::vector<std::string>& columns,
            const std::string& expected);

  /// The position of the column that has the letters and digits of `name`, in any case.
  std::optional<size_t> column(const std::string& name);

  bool nextRow();
  int line() const { return number_; }
  double number(size_t position, Kind kind = Kind::Any);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  bool nextLine();
  void splitLine();
  void dropRowName();
  void noteMark(std::string_view cell, bool comma, Kind kind);

  std::istream& text_;
  std::string buffer_;
  std::string_view unread_;
  std::string_view line_;
  int number_ = 0;
  size_t rows_ = 0;
  std::vector<std::string_view> cells_;
  char separator_ = ',';
  std::vector<std::string> names_;
  bool sawComma_ = false;
  bool sawPoint_ = false;
};

}  // namespace ballast
