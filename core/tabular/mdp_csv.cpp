#include "core/tabular/mdp_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/text.h"

namespace ballast {
namespace {

enum Column { kState, kAction, kNext, kProbability, kReward };
constexpr std::array<std::string_view, 5> kColumns = {"idstatefrom", "idaction", "idstateto",
                                                      "probability", "reward"};
constexpr int kMostTitleLines = 1000;
constexpr std::string_view kMinusSign = "−";

using Cells = std::vector<std::string_view>;

/// The line's cells, with their quotes, and without the empty ones at its end.
void splitLine(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  while (!line.empty()) {
    const size_t closing = line.front() == '"' ? line.find('"', 1) : 0;
    const size_t end = std::min(line.find(separator, closing), line.size());
    if (end > 0 || separator != ' ') cells.push_back(trimmed(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells.empty() && (cells.back().empty() || cells.back() == "\"\"")) cells.pop_back();
}

std::string lettersOf(std::string_view cell) {
  std::string letters = lowerCase(cell);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

class Reader {
 public:
  explicit Reader(std::istream& text) : text_(text) {}

  Mdp read() {
    findHeader();
    std::vector<MdpRow> rows;
    while (nextLine()) {
      splitLine(line_, separator_, cells_);
      if (cells_.empty()) continue;
      if (rows.size() == kMostOutcomes)
        fail(fmt::format("an MDP has at most {} rows", kMostOutcomes));
      dropRowName(rows.size() + 1);
      rows.push_back(
          {id(kState), id(kAction), id(kNext), number_, number(kProbability), number(kReward)});
      if (const double p = rows.back().probability; p < 0 || p > 1 + 1e-9) {
        fail(fmt::format("a probability must be from 0 to 1, not {}", p));
      }
    }
    if (rows.empty()) fail("there are no rows below the header");
    return Mdp::fromRows(std::move(rows));
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(fmt::format("line {}: {}", number_, problem));
  }

  /// A line ends at a line feed, a carriage return, or both.
  bool nextLine() {
    if (unread_.empty()) {
      if (!std::getline(text_, buffer_)) return false;
      unread_ = buffer_;
    }
    line_ = unread_.substr(0, unread_.find('\r'));
    unread_.remove_prefix(std::min(line_.size() + 1, unread_.size()));
    ++number_;
    return true;
  }

  /// The header is the first line that has all the columns, under any separator.
  void findHeader() {
    std::string nearest = "line 1: there is no header";
    ptrdiff_t mostFound = 0;
    while (number_ < kMostTitleLines && nextLine()) {
      for (const char separator : {',', ';', '\t', '|', ' '}) {
        splitLine(line_, separator, cells_);
        std::vector<std::string> names;
        for (const std::string_view cell : cells_) names.push_back(lettersOf(cell));
        const auto has = [&](std::string_view column) {
          return std::ranges::count(names, column) > 0;
        };
        const auto found = std::ranges::count_if(kColumns, has);
        if (found == std::ssize(kColumns)) return useHeader(names, separator);
        if (found <= mostFound) continue;
        mostFound = found;
        nearest = fmt::format("line {}: the column {} is missing", number_,
                              *std::ranges::find_if_not(kColumns, has));
      }
    }
    throw InputError(fmt::format("{}. An MDP is UTF-8 text with the columns {}", nearest,
                                 fmt::join(kColumns, ", ")));
  }

  void useHeader(const std::vector<std::string>& names, char separator) {
    if (line_.find('\0') != std::string_view::npos) fail("this is UTF-16; save it as CSV in UTF-8");
    separator_ = separator;
    width_ = names.size();
    for (size_t column = 0; column < kColumns.size(); ++column) {
      if (std::ranges::count(names, kColumns[column]) > 1)
        fail(fmt::format("there are two columns {}", kColumns[column]));
      positions_[column] = std::ranges::find(names, kColumns[column]) - names.begin();
    }
  }

  /// R's write.table names each row, and gives that column no heading.
  void dropRowName(size_t row) {
    if (cells_.size() <= width_) return;
    const bool isName = cells_[0].starts_with('"') || cells_[0] == std::to_string(row);
    if (cells_.size() > width_ + 1 || !isName) {
      fail(fmt::format(
          "{} values under {} headings. With decimal commas, separate the columns by semicolons",
          cells_.size(), width_));
    }
    cells_.erase(cells_.begin());
  }

  double number(Column column) {
    std::string_view cell = positions_[column] < cells_.size() ? cells_[positions_[column]] : "";
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
      cell = cell.substr(1, cell.size() - 2);
    if (cell.empty()) fail(fmt::format("{} is empty", kColumns[column]));
    const bool percent = column == kProbability && cell.ends_with('%');
    std::optional<double> value = parseNumber(cell.substr(0, cell.size() - (percent ? 1 : 0)));
    const bool comma = !value && cell.find(',') != std::string_view::npos;
    if (!value) {
      std::string plain(cell.substr(0, cell.size() - (percent ? 1 : 0)));
      std::ranges::replace(plain, ',', '.');
      if (plain.starts_with(kMinusSign)) plain.replace(0, kMinusSign.size(), "-");
      value = parseNumber(plain);
    }
    if (!value || !(std::abs(*value) <= 1e100))
      fail(fmt::format("{} is \"{:.40}\", which is not a usable number", kColumns[column], cell));
    noteMark(cell, comma, column);
    return percent ? *value / 100 : *value;
  }

  /// Where a file has both marks, one of them must stand for thousands, and nothing says which.
  /// Between commas, or in an id, "1,000" could be that too.
  void noteMark(std::string_view cell, bool comma, Column column) {
    const bool likeThousands = comma && cell.size() - cell.find(',') == 4 &&
                               !cell.starts_with("0,") && !cell.starts_with("-0,");
    sawComma_ = sawComma_ || (comma && !likeThousands);
    sawPoint_ = sawPoint_ || cell.find('.') != std::string_view::npos;
    if ((sawPoint_ && (sawComma_ || comma)) ||
        (likeThousands && (column < kProbability || (!sawComma_ && separator_ != ';')))) {
      fail(
          fmt::format("\"{}\" may have a decimal mark or a thousands mark; use one decimal mark "
                      "throughout, and no other",
                      cell));
    }
  }

  int id(Column column) {
    const double value = number(column);
    if (value < 0 || value >= kMostStates || value != std::floor(value)) {
      fail(fmt::format("{} must be a whole number from 0 to {}, not {}", kColumns[column],
                       kMostStates - 1, value));
    }
    return static_cast<int>(value);
  }

  std::istream& text_;
  std::string buffer_;
  std::string_view unread_;
  std::string_view line_;
  int number_ = 0;
  Cells cells_;
  char separator_ = ',';
  size_t width_ = 0;
  std::array<size_t, kColumns.size()> positions_{};
  bool sawComma_ = false;
  bool sawPoint_ = false;
};

}  // namespace

Mdp readMdp(std::istream& text, const std::string& source) {
  try {
    return Reader(text).read();
  } catch (const InputError& error) {
    throw InputError(source + ", " + error.what());
  }
}

Mdp loadMdp(const std::filesystem::path& file) {
  std::ifstream text(file, std::ios::binary);
  if (!text)
    throw InputError(
        fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  return readMdp(text, file.string());
}

std::string mdpCsv(const Mdp& mdp) {
  std::string csv = fmt::format("{}\n", fmt::join(kColumns, ","));
  for (int state = 0; state < mdp.stateCount(); ++state) {
    for (int pair = mdp.firstPair[state]; pair < mdp.firstPair[state + 1]; ++pair) {
      for (int i = mdp.firstOutcome[pair]; i < mdp.firstOutcome[pair + 1]; ++i) {
        appendCsvRow(csv,
                     {state, mdp.actionId[pair], mdp.next[i], mdp.probability[i], mdp.reward[i]});
      }
    }
  }
  return csv;
}

}  // namespace ballast
