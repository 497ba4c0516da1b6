#include "core/report/contenders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ballast {
namespace {

std::map<int, std::vector<int>> setupsByAgent(const Results& results, int group) {
  std::map<int, std::vector<int>> byAgent;
  for (const int index : results.listed(group)) {
    const Setup& setup = results.setups()[index];
    if (setup.hasTraining()) byAgent[setup.declared].push_back(index);
  }
  return byAgent;
}

bool hasChoice(const Results& results, int group) {
  return std::ranges::any_of(setupsByAgent(results, group),
                             [](const auto& entry) { return entry.second.size() > 1; });
}

std::string seedsText(const Results& results, int first, int end) {
  if (end - first == 1) return fmt::format("seed {}", results.seedOf(first));
  return fmt::format("seeds {} to {}", results.seedOf(first), results.seedOf(end - 1));
}

}  // namespace

Measure gridMeanOn(const Results& results, int sweep) {
  return [&results, sweep](int setup, int repeat) -> std::optional<double> {
    const Scores* scores = results.scores(setup, repeat, sweep);
    return scores != nullptr ? std::optional(gridMean(*scores)) : std::nullopt;
  };
}

int firstReportedSeed(const Results& results, int group) {
  return hasChoice(results, group) ? std::max(1, results.project().seeds / 3) : 0;
}

std::vector<double> sampleOf(const Results& results, const Measure& measure, int setup, int first) {
  std::vector<double> sample;
  for (int repeat = first; repeat < results.project().seeds; ++repeat) {
    if (const auto value = measure(setup, repeat)) sample.push_back(*value);
  }
  return sample;
}

std::array<std::vector<double>, 2> pairedSamples(const Results& results, const Measure& one,
                                                 int oneSetup, const Measure& other, int otherSetup,
                                                 int first) {
  std::array<std::vector<double>, 2> samples;
  for (int repeat = first; repeat < results.project().seeds; ++repeat) {
    const auto a = one(oneSetup, repeat);
    const auto b = other(otherSetup, repeat);
    if (!a || !b) continue;
    samples[0].push_back(*a);
    samples[1].push_back(*b);
  }
  return samples;
}

std::vector<int> bestSetups(const Results& results, int group, const Measure& measure) {
  const int choosing = firstReportedSeed(results, group);
  std::vector<int> best;
  for (const auto& [agent, candidates] : setupsByAgent(results, group)) {
    std::vector<double> totals(candidates.size());
    bool complete = true;
    for (size_t i = 0; i < candidates.size(); ++i) {
      for (int repeat = 0; repeat < choosing; ++repeat) {
        const auto value = measure(candidates[i], repeat);
        // A variant whose training failed is chosen only if all did.
        complete = complete && (value || results.failure(candidates[i], repeat) != nullptr);
        totals[i] += value.value_or(-std::numeric_limits<double>::infinity());
      }
    }
    if (complete) best.push_back(candidates[std::ranges::max_element(totals) - totals.begin()]);
  }
  return best;
}

std::string choiceOf(const Results& results, int setup) {
  return fmt::format("{}", fmt::join(results.setups()[setup].choices, ", "));
}

std::string nameInGroup(const Results& results, int setup) {
  const std::string& name = results.project().agents[results.setups()[setup].declared].name;
  const std::string choice = choiceOf(results, setup);
  return choice.empty() ? name : fmt::format("{} ({})", name, choice);
}

const Setup& firstOfGroup(const Results& results, int group) {
  return *std::ranges::find(results.setups(), group, &Setup::group);
}

std::string selectionNote(const Results& results, int group) {
  const int first = firstReportedSeed(results, group);
  if (first == 0) return {};
  if (first == results.project().seeds)
    return "One seed cannot both choose a variant and report on it.";
  return fmt::format("Each agent's best variant is chosen on {}, and reported on {}.",
                     seedsText(results, 0, first),
                     seedsText(results, first, results.project().seeds));
}

}  // namespace ballast
