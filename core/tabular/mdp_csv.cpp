#include "core/tabular/mdp_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/base/csv_reader.h"
#include "core/base/error.h"
#include "core/base/table.h"

namespace ballast {
namespace {

enum Column { kState, kAction, kNext, kProbability, kReward };
constexpr std::array<std::string_view, 5> kColumns = {"idstatefrom", "idaction", "idstateto",
                                                      "probability", "reward"};

Mdp readRows(std::istream& text) {
  CsvReader csv(text, {kColumns.begin(), kColumns.end()},
                fmt::format("An MDP is UTF-8 text with the columns {}", fmt::join(kColumns, ", ")));
  std::array<size_t, kColumns.size()> positions{};
  for (size_t i = 0; i < kColumns.size(); ++i)
    positions[i] = csv.column(std::string(kColumns[i])).value();
  const auto id = [&](Column column) {
    const double value = csv.number(positions[column], CsvReader::Kind::Whole);
    if (value < 0 || value >= kMostStates || value != std::floor(value)) {
      csv.fail(fmt::format("{} must be a whole number from 0 to {}, not {}", kColumns[column],
                           kMostStates - 1, value));
    }
    return static_cast<int>(value);
  };
  std::vector<MdpRow> rows;
  while (csv.nextRow()) {
    if (rows.size() == kMostOutcomes)
      csv.fail(fmt::format("an MDP has at most {} rows", kMostOutcomes));
    rows.push_back({id(kState), id(kAction), id(kNext), csv.line(),
                    csv.number(positions[kProbability], CsvReader::Kind::Share),
                    csv.number(positions[kReward])});
    if (const double p = rows.back().probability; p < 0 || p > 1 + 1e-9) {
      csv.fail(fmt::format("a probability must be from 0 to 1, not {}", p));
    }
  }
  if (rows.empty()) csv.fail("there are no rows below the header");
  return Mdp::fromRows(std::move(rows));
}

}  // namespace

Mdp readMdp(std::istream& text, const std::string& source) {
  try {
    return readRows(text);
  } catch (const InputError& error) {
    throw InputError(source + ", " + error.what());
  }
}

Mdp loadMdp(const std::filesystem::path& file) {
  // Counting the rows of such a file would take minutes.
  constexpr uintmax_t kLargestFile = 10'000'000'000;
  if (std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) > kLargestFile)
    throw InputError(file.string() + " is larger than the limit of 10 GB");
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
