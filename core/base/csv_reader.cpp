#include "core/base/csv_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace ballast {
namespace {

constexpr int kMostTitleLines = 1000;
constexpr std::string_view kMinusSign = "−";

std::string plainName(std::string_view cell) {
  std::string letters = lowerCase(cell);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return letters;
}

}  // namespace

CsvReader::CsvReader(std::istream& text, const std::vector<std::string>& columns,
                     const std::string& expected)
    : text_(text) {
  std::string nearest = "line 1: there is no header";
  ptrdiff_t mostFound = 0;
  const auto has = [&](const std::string& name) {
    return std::ranges::count(names_, plainName(name)) > 0;
  };
  while (number_ < kMostTitleLines && nextLine()) {
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      separator_ = separator;
      splitLine();
      names_.clear();
      for (const std::string_view cell : cells_) names_.push_back(plainName(cell));
      const auto found = std::ranges::count_if(columns, has);
      if (found == std::ssize(columns)) {
        if (line_.find('\0') != std::string_view::npos)
          fail("this is UTF-16; save it as CSV in UTF-8");
        return;
      }
      if (found <= mostFound) continue;
      mostFound = found;
      nearest = fmt::format("line {}: the column {} is missing", number_,
                            *std::ranges::find_if_not(columns, has));
    }
  }
  throw InputError(nearest + ". " + expected);
}

void CsvReader::fail(const std::string& problem) const {
  throw InputError(fmt::format("line {}: {}", number_, problem));
}

std::optional<size_t> CsvReader::column(const std::string& name) {
  const std::string plain = plainName(name);
  if (std::ranges::count(names_, plain) > 1) fail("there are two columns " + name);
  const auto found = std::ranges::find(names_, plain);
  return found == names_.end() ? std::nullopt : std::optional<size_t>(found - names_.begin());
}

/// A line ends at a line feed, a carriage return, or both.
bool CsvReader::nextLine() {
  if (unread_.empty()) {
    if (!std::getline(text_, buffer_)) return false;
    unread_ = buffer_;
  }
  line_ = unread_.substr(0, unread_.find('\r'));
  unread_.remove_prefix(std::min(line_.size() + 1, unread_.size()));
  ++number_;
  return true;
}

/// The line's cells, with their quotes, and without the empty ones at its end.
void CsvReader::splitLine() {
  cells_.clear();
  for (std::string_view line = line_; !line.empty();) {
    const size_t closing = line.front() == '"' ? line.find('"', 1) : 0;
    const size_t end = std::min(line.find(separator_, closing), line.size());
    if (end > 0 || separator_ != ' ') cells_.push_back(trimmed(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells_.empty() && (cells_.back().empty() || cells_.back() == "\"\"")) cells_.pop_back();
}

bool CsvReader::nextRow() {
  while (nextLine()) {
    splitLine();
    if (cells_.empty()) continue;
    ++rows_;
    if (cells_.size() > names_.size()) dropRowName();
    return true;
  }
  return false;
}

/// R's write.table names each row, and gives that column no heading.
void CsvReader::dropRowName() {
  const bool isName = cells_[0].starts_with('"') || cells_[0] == std::to_string(rows_);
  if (cells_.size() > names_.size() + 1 || !isName) {
    fail(fmt::format(
        "{} values under {} headings. With decimal commas, separate the columns by semicolons",
        cells_.size(), names_.size()));
  }
  cells_.erase(cells_.begin());
}

double CsvReader::number(size_t position, Kind kind) {
  std::string_view cell = position < cells_.size() ? cells_[position] : "";
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
    cell = cell.substr(1, cell.size() - 2);
  if (cell.empty()) fail(names_[position] + " is empty");
  const bool percent = kind == Kind::Share && cell.ends_with('%');
  std::optional<double> value = parseNumber(cell.substr(0, cell.size() - (percent ? 1 : 0)));
  const bool comma = !value && cell.find(',') != std::string_view::npos;
  if (!value) {
    std::string plain(cell.substr(0, cell.size() - (percent ? 1 : 0)));
    std::ranges::replace(plain, ',', '.');
    if (plain.starts_with(kMinusSign)) plain.replace(0, kMinusSign.size(), "-");
    value = parseNumber(plain);
  }
  if (!value || !(std::abs(*value) <= 1e100)) {
    fail(fmt::format("{} is \"{:.40}\", which is not a usable number", names_[position], cell));
  }
  noteMark(cell, comma, kind);
  return percent ? *value / 100 : *value;
}

/// Where a file has both marks, one of them must stand for thousands, and nothing says which.
/// Between commas, or in a whole number, "1,000" could be that too.
void CsvReader::noteMark(std::string_view cell, bool comma, Kind kind) {
  const bool likeThousands = comma && cell.size() - cell.find(',') == 4 &&
                             !cell.starts_with("0,") && !cell.starts_with("-0,");
  sawComma_ = sawComma_ || (comma && !likeThousands);
  sawPoint_ = sawPoint_ || cell.find('.') != std::string_view::npos;
  if ((sawPoint_ && (sawComma_ || comma)) ||
      (likeThousands && (kind == Kind::Whole || (!sawComma_ && separator_ != ';')))) {
    fail(
        fmt::format("\"{}\" may have a decimal mark or a thousands mark; use one decimal mark "
                    "throughout, and no other",
                    cell));
  }
}

}  // namespace ballast
