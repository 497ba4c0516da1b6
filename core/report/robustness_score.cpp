#include "core/report/robustness_score.h"

namespace ballast {

ScorePart partOf(const Setup& setup, int sweep) {
  const Sweep& grid = setup.sweeps[sweep];
  if (grid.engine != setup.task->settings().engine) return ScorePart::Transfer;
  return grid.x.isNoise() || (grid.y && grid.y->isNoise()) ? ScorePart::Noise : ScorePart::System;
}

double worstTenth(const Scores& scores) {
  std::vector<double> means;
  for (const CellScore& cell : scores) means.push_back(cell.mean);
  return Nature{Backup::MeanOfWorstShare, 0.1}.value(means);
}

Measure robustnessScore(const Results& results, int group, ScoreKind kind) {
  const auto summary = kind.ofWorstTenth ? worstTenth : gridMean;
  const Setup& first = firstOfGroup(results, group);
  std::vector<std::optional<double>> random(first.sweeps.size());
  for (int sweep = 0; sweep < std::ssize(random) && first.baseline >= 0; ++sweep) {
    std::vector<double> sample;
    for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
      if (const Scores* scores = results.scores(first.baseline, repeat, sweep))
        sample.push_back(summary(*scores));
    }
    if (!sample.empty()) random[sweep] = estimateOf(sample).mean;
  }

  return [&results, kind, summary, random](int index, int repeat) -> std::optional<double> {
    const Setup& setup = results.setups()[index];
    const double reference = setup.task->spec().reference;
    std::map<ScorePart, std::vector<double>> parts;
    for (int sweep = 0; sweep < std::ssize(random); ++sweep) {
      const ScorePart part = partOf(setup, sweep);
      if (!setup.sweeps[sweep].enabled || part != kind.part.value_or(part)) continue;
      const Scores* scores = results.scores(index, repeat, sweep);
      const std::optional<double> floor = random[sweep];
      if (scores == nullptr || !floor || *floor >= reference) return std::nullopt;
      parts[part].push_back((summary(*scores) - *floor) / (reference - *floor));
    }
    if (parts.empty()) return std::nullopt;
    double sum = 0;
    for (const auto& entry : parts) sum += estimateOf(entry.second).mean;
    return sum / static_cast<double>(parts.size());
  };
}

std::map<int, Strata> scoresAcrossGroups(const Results& results) {
  std::map<int, Strata> byAgent;
  for (int group = 0; group < results.groupCount(); ++group) {
    const Measure score = robustnessScore(results, group);
    for (const int setup : bestSetups(results, group, score)) {
      std::vector<double> sample =
          sampleOf(results, score, setup, firstReportedSeed(results, group));
      if (!sample.empty()) byAgent[results.setups()[setup].declared].push_back(std::move(sample));
    }
  }
  std::erase_if(byAgent,
                [&](const auto& entry) { return std::ssize(entry.second) < results.groupCount(); });
  return byAgent;
}

}  // namespace ballast
