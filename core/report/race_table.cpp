#include <fmt/format.h>

#include "core/evaluate/transfer.h"
#include "core/report/contenders.h"
#include "core/report/report_tables.h"

namespace ballast {
namespace {

using Curves = std::vector<std::span<const CurvePoint>>;

/// The onward and the afresh curve of each seed that has both.
std::array<Curves, 2> curvesOf(const Results& results, const LearningRace& race) {
  std::array<Curves, 2> curves;
  for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
    const Training* onward = results.training(race.onward, repeat);
    const Training* afresh = results.training(race.afresh, repeat);
    if (onward == nullptr || afresh == nullptr) continue;
    curves[0].emplace_back(onward->curve);
    curves[1].emplace_back(afresh->curve);
  }
  return curves;
}

/// Each agent starts untrained from the same weights, so they all get the same threshold.
double automaticThreshold(const Curves& afresh, double reference) {
  std::vector<double> starts;
  for (const auto& curve : afresh) starts.push_back(curve.front().score.value_or(0));
  return std::lerp(estimateOf(starts).mean, reference, 0.8);
}

/// The median, with seeds that never got there counted as slowest. A mean would need their times.
std::optional<double> medianSteps(const Curves& curves, double threshold) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  std::vector<double> steps;
  for (const auto& curve : curves)
    steps.push_back(summarize(curve, threshold).stepsToThreshold.value_or(kNever));
  std::ranges::sort(steps);
  const double median = (steps[steps.size() / 2] + steps[(steps.size() - 1) / 2]) / 2;
  return median == kNever ? std::nullopt : std::optional(median);
}

std::string stepsText(std::optional<double> steps) {
  if (!steps) return "never";
  return *steps < 1000 ? fmt::format("{:.0f}", *steps) : fmt::format("{:.0f}k", *steps / 1000);
}

Estimate gainIn(double CurveSummary::*metric, const std::array<Curves, 2>& curves) {
  std::array<std::vector<double>, 2> values;
  for (const int side : {0, 1}) {
    for (const auto& curve : curves[side]) values[side].push_back(summarize(curve, 0).*metric);
  }
  return pairedDifference(values[0], values[1]);
}

}  // namespace

TextTable raceTable(const Results& results, const std::vector<int>& setups, int transfer) {
  const Transfer& asked = results.project().transfers[transfer];
  TextTable table = {
      .name = "further_learning",
      .title = "What the transferred policy gains",
      .caption =
          "With transfer minus without, ± half the 95 % interval. Total is the mean return along "
          "the curve. "
          "Steps are the median, with / without transfer, to the threshold beside them.",
      .header = {"Agent", "Jumpstart", "Asymptote", "Total", "Steps", "Threshold"},
      .exact = {{"agent", "target", "seeds", "threshold", "steps_with", "steps_without",
                 "jumpstart", "jumpstart_low", "jumpstart_high", "asymptote", "asymptote_low",
                 "asymptote_high", "total", "total_low", "total_high"}}};
  for (const int index : setups) {
    const Setup& setup = results.setups()[index];
    const auto race = std::ranges::find(setup.races, transfer, &LearningRace::transfer);
    const auto curves =
        race == setup.races.end() ? std::array<Curves, 2>() : curvesOf(results, *race);
    if (curves[0].empty()) continue;
    const double threshold =
        asked.threshold.value_or(automaticThreshold(curves[1], setup.task->spec().reference));
    const auto with = medianSteps(curves[0], threshold);
    const auto without = medianSteps(curves[1], threshold);
    std::vector<std::string> shown = {nameInGroup(results, index)};
    std::vector<Entry> exact = {setup.agent.name, asked.target, std::ssize(curves[0]),
                                threshold,        with,         without};
    for (const auto metric :
         {&CurveSummary::start, &CurveSummary::asymptote, &CurveSummary::meanReturn}) {
      const Estimate gain = gainIn(metric, curves);
      shown.push_back(estimateText(gain));
      appendEstimate(exact, gain);
    }
    shown.insert(shown.end(),
                 {stepsText(with) + " / " + stepsText(without), returnText(threshold)});
    table.rows.push_back(std::move(shown));
    table.exact.rows.push_back(std::move(exact));
  }
  return table;
}

}  // namespace ballast
