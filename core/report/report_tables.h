#pragma once

#include "core/project/results.h"
#include "core/report/text_table.h"

// The tables that sum a run up. Each has no rows while its results are missing.
namespace ballast {

/// Every setup of the group on one sweep, over all seeds.
TextTable studyTable(const Results& results, int group, int sweep);
/// Each pair of agents at their best; or, for a single agent, each of its setups against the first.
TextTable comparisonTable(const Results& results, int group, int sweep);
TextTable scoreTable(const Results& results, int group);
/// The robustness score over all groups.
TextTable overallTable(const Results& results);
/// The metrics of further learning on the target engine, for these setups.
TextTable raceTable(const Results& results, const std::vector<int>& setups, int transfer);
/// The thesis's tables 6.1 to 6.4, beside the published figures.
std::vector<TextTable> thesisTables(const Results& results);

/// Writes all of the above as CSV, in the run folder's `tables`.
void writeReportTables(const Results& results, const std::filesystem::path& runFolder);

}  // namespace ballast
