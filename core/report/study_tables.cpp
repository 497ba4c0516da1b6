// The tables of report_tables.h that compare agents.
#include <fmt/format.h>

#include "core/base/files.h"
#include "core/report/report_tables.h"
#include "core/report/robustness_score.h"

namespace ballast {
namespace {

std::string titleOn(const Results& results, int group, int sweep) {
  const Setup& first = firstOfGroup(results, group);
  return fmt::format("{}, {}", first.groupName, first.sweeps[sweep].name);
}

std::optional<Estimate> estimateIfAny(const std::vector<double>& sample) {
  return sample.empty() ? std::nullopt : std::optional(estimateOf(sample));
}

double meanOf(std::span<const double> sample) { return estimateOf(sample).mean; }

std::vector<std::pair<int, int>> pairsToCompare(const Results& results, int group,
                                                const Measure& measure, int& firstSeed) {
  constexpr size_t kMostAgents = 8;  // with more, each is only held against the first
  std::vector<int> setups = results.listed(group);
  std::erase_if(setups, [&](int setup) { return !results.setups()[setup].hasTraining(); });
  const bool oneAgent = !setups.empty() && results.setups()[setups.front()].declared ==
                                               results.setups()[setups.back()].declared;
  firstSeed = oneAgent ? 0 : firstReportedSeed(results, group);
  if (!oneAgent) setups = bestSetups(results, group, measure);
  std::vector<std::pair<int, int>> pairs;
  for (size_t earlier = 0; earlier < (oneAgent || setups.size() > kMostAgents ? 1 : setups.size());
       ++earlier) {
    for (size_t later = earlier + 1; later < setups.size(); ++later)
      pairs.emplace_back(setups[later], setups[earlier]);
  }
  return pairs;
}

std::string verdictOf(const Estimate& difference) {
  if (!difference.interval) return "one seed cannot tell";
  if (!isClear(difference)) return "cannot be told apart";
  return difference.mean > 0 ? "better" : "worse";
}

}  // namespace

TextTable studyTable(const Results& results, int group, int sweep) {
  TextTable table = {.name = "study",
                     .title = "Scores: " + titleOn(results, group, sweep),
                     .caption =
                         "Mean return over all cells, ± half the 95 % interval over seeds. IQM is "
                         "the mean of the middle half of the seeds.",
                     .header = {"Agent", "Seeds", "Mean", "Deviation", "IQM"},
                     .exact = {{"group", "sweep", "agent", "variant", "seeds", "failed", "sd",
                                "mean", "ci_low", "ci_high", "iqm", "iqm_low", "iqm_high"}}};
  for (const int index : results.listed(group)) {
    const Setup& setup = results.setups()[index];
    const std::vector<double> sample = results.gridMeans(index, sweep);
    const int failed = setup.sweeps[sweep].enabled ? results.failedSeeds(index) : 0;
    if (sample.empty() && failed == 0) continue;
    const auto mean = estimateIfAny(sample);
    const auto middle = mean ? std::optional(bootstrap({sample}, interquartileMean)) : std::nullopt;
    const auto deviation = mean ? mean->deviation : std::nullopt;
    table.rows.push_back(
        {nameInGroup(results, index),
         std::to_string(sample.size()) + (failed > 0 ? fmt::format(" ({} failed)", failed) : ""),
         mean ? estimateText(*mean) : "", deviation ? returnText(*deviation) : "",
         middle ? estimateText(*middle) : ""});
    std::vector<Entry> row = {setup.groupName,
                              setup.sweeps[sweep].name,
                              results.project().agents[setup.declared].name,
                              choiceOf(results, index),
                              static_cast<int>(sample.size()),
                              failed,
                              deviation};
    appendEstimate(row, mean);
    appendEstimate(row, middle);
    table.exact.rows.push_back(std::move(row));
  }
  return table;
}

TextTable comparisonTable(const Results& results, int group, int sweep) {
  const Measure measure = gridMeanOn(results, sweep);
  int firstSeed = 0;
  const auto pairs = pairsToCompare(results, group, measure, firstSeed);
  const Setup& first = firstOfGroup(results, group);
  TextTable table = {.name = "comparisons",
                     .title = "Which is better: " + titleOn(results, group, sweep),
                     .caption =
                         "The difference is seed by seed, ± half its 95 % interval. P is the "
                         "chance that a run of A beats a run of B.",
                     .header = {"A", "B", "A − B", "P", "A is"},
                     .exact = {{"group", "sweep", "a", "b", "seeds", "probability", "verdict",
                                "difference", "ci_low", "ci_high"}}};
  if (firstSeed > 0) table.caption += " " + selectionNote(results, group);
  for (const auto& pair : pairs) {
    const auto samples =
        pairedSamples(results, measure, pair.first, measure, pair.second, firstSeed);
    if (samples[0].empty()) continue;
    const Estimate difference = pairedDifference(samples[0], samples[1]);
    const double probability = probabilityOfBeating(samples[0], samples[1]);
    const std::string a = nameInGroup(results, pair.first);
    const std::string b = nameInGroup(results, pair.second);
    table.rows.push_back(
        {a, b, estimateText(difference), ratioText(probability), verdictOf(difference)});
    appendEstimate(table.exact.rows.emplace_back(
                       std::vector<Entry>{first.groupName, first.sweeps[sweep].name, a, b,
                                          difference.seeds, probability, verdictOf(difference)}),
                   difference);
  }
  return table;
}

TextTable scoreTable(const Results& results, int group) {
  const Setup& first = firstOfGroup(results, group);
  TextTable table = {.name = "robustness_score",
                     .title = "Robustness score: " + first.groupName,
                     .caption = fmt::format("Each sweep counts as (agent − random) / (reference − "
                                            "random), with a reference of {} for all "
                                            "agents. The score is the mean of the parts; the last "
                                            "column is the same for the worst tenth of the cells.",
                                            returnText(first.task->spec().reference)),
                     .header = {"Agent", "Score", "System", "Noise", "Transfer", "Worst tenth"},
                     .exact = {{"group", "agent", "variant", "reference"}}};
  for (const std::string part : {"score", "system", "noise", "transfer", "worst_tenth"}) {
    table.exact.columns.insert(table.exact.columns.end(), {part, part + "_low", part + "_high"});
  }
  std::vector<Measure> measures = {robustnessScore(results, group)};
  for (const ScorePart part : kScoreParts)
    measures.push_back(robustnessScore(results, group, {part}));
  measures.push_back(robustnessScore(results, group, {.ofWorstTenth = true}));

  for (const int index : results.listed(group)) {
    const Setup& setup = results.setups()[index];
    if (!setup.hasTraining() || sampleOf(results, measures.front(), index).empty()) continue;
    std::vector<std::string> shown = {nameInGroup(results, index)};
    std::vector<Entry> exact = {setup.groupName, results.project().agents[setup.declared].name,
                                choiceOf(results, index), first.task->spec().reference};
    for (const Measure& measure : measures) {
      const auto estimate = estimateIfAny(sampleOf(results, measure, index));
      shown.push_back(
          !estimate ? "–"
                    : (shown.size() == 1 ? estimateText(*estimate) : ratioText(estimate->mean)));
      appendEstimate(exact, estimate);
    }
    table.rows.push_back(std::move(shown));
    table.exact.rows.push_back(std::move(exact));
  }
  return table;
}

TextTable overallTable(const Results& results) {
  const std::map<int, Strata> scores = scoresAcrossGroups(results);
  TextTable table = {
      .name = "overall",
      .title = results.groupCount() > 1 ? "Robustness score over all tasks"
                                        : "Robustness score at each agent's best",
      .caption = "± half the 95 % interval of a bootstrap that redraws seeds within each task.",
      .header = {"Agent", "Mean", "IQM", "P(beats the first)"},
      .exact = {{"agent", "probability_of_beating_first", "mean", "ci_low", "ci_high", "iqm",
                 "iqm_low", "iqm_high"}}};
  if (!scores.empty()) table.caption += " " + selectionNote(results, 0);
  for (const auto& [agent, strata] : scores) {
    double probability = 0;
    for (size_t task = 0; task < strata.size(); ++task) {
      probability += probabilityOfBeating(strata[task], scores.begin()->second[task]) /
                     static_cast<double>(strata.size());
    }
    const std::string& name = results.project().agents[agent].name;
    const Estimate mean = bootstrap(strata, meanOf);
    const Estimate middle = bootstrap(strata, interquartileMean);
    table.rows.push_back({name, estimateText(mean), estimateText(middle),
                          table.rows.empty() ? "" : ratioText(probability)});
    std::vector<Entry>& row = table.exact.rows.emplace_back(std::vector<Entry>{name, probability});
    appendEstimate(row, mean);
    appendEstimate(row, middle);
  }
  return table;
}

void writeReportTables(const Results& results, const std::filesystem::path& runFolder) {
  std::map<std::string, Table> files;
  const auto add = [&](const TextTable& table) {
    if (table.exact.rows.empty()) return;
    Table& file = files[table.name];
    file.columns = table.exact.columns;
    file.rows.insert(file.rows.end(), table.exact.rows.begin(), table.exact.rows.end());
  };
  for (int group = 0; group < results.groupCount(); ++group) {
    for (int sweep = 0; sweep < std::ssize(results.project().sweeps); ++sweep) {
      add(studyTable(results, group, sweep));
      add(comparisonTable(results, group, sweep));
    }
    add(scoreTable(results, group));
  }
  add(overallTable(results));
  for (int transfer = 0; transfer < std::ssize(results.project().transfers); ++transfer) {
    add(raceTable(results, results.listed(), transfer));
  }
  for (const TextTable& table : thesisTables(results)) add(table);

  for (const auto& [name, table] : files) {
    std::filesystem::create_directories(runFolder / "tables");
    writeFile(runFolder / "tables" / (name + ".csv"), toCsv(table));
  }
}

}  // namespace ballast
