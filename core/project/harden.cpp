#include "core/project/harden.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/rollout/training_models.h"

namespace ballast {
namespace {

constexpr std::string_view kFresh = ", fresh";

std::vector<Condition> failingCells(const Results& results, int index, int sweepIndex) {
  const Setup& setup = results.setups()[index];
  const Sweep& sweep = setup.sweeps[sweepIndex];
  std::vector<Condition> failing;
  for (int cell = 0; cell < sweep.cells(); ++cell) {
    const auto rate = results.successRate(index, sweepIndex, cell);
    if (!rate)
      throw InputError(fmt::format("run the sweep \"{}\" first: it shows where {} fails",
                                   sweep.name, setup.agent.name));
    if (*rate < results.project().breaking.rate)
      failing.push_back(conditionOf(*setup.task, sweep, cell));
  }
  return failing;
}

/// What the agent trained on before, with each swept parameter stretched to the failures.
Uncertainty widened(const Setup& setup, const std::vector<Condition>& failing) {
  const Task& task = *setup.task;
  std::map<int, Distribution> known;
  std::vector<Range> ranges;
  for (const Parameter& parameter : task.parameters())
    ranges.push_back({parameter.nominal, parameter.nominal});
  if (setup.agent.robustness.kind != Robustness::Nominal) {
    for (const auto& [index, density] : resolve(setup.agent.robustness.uncertainty, task)) {
      known[index] = density.distribution();
      ranges[index] = density.bulk();
    }
  }
  bool wider = false;
  for (const Condition& condition : failing) {
    for (int i = 0; i < std::ssize(ranges); ++i) {
      if (condition.values[i] == task.parameters()[i].nominal) continue;
      Range& range = ranges[i];
      range = {std::min({range.low, condition.values[i], task.parameters()[i].nominal}),
               std::max({range.high, condition.values[i], task.parameters()[i].nominal})};
      known[i] = {
          .kind = range.low > 0 ? Distribution::Kind::LogUniform : Distribution::Kind::Uniform,
          .absolute = true,
          .low = range.low,
          .high = range.high};
      wider = true;
    }
  }
  if (!wider)
    throw InputError(
        "in this sweep, no change of a parameter makes the policy fail. Widen the sweep, or choose "
        "one over masses and lengths");
  Uncertainty uncertainty;
  for (const auto& [index, distribution] : known)
    uncertainty[task.parameters()[index].name] = distribution;
  return uncertainty;
}

void addOnce(Project& project, const Sweep& sweep) {
  const int existing = project.findSweep(sweep.name);
  (existing < 0 ? project.sweeps.emplace_back() : project.sweeps[existing]) = sweep;
}

}  // namespace

std::string freshSweepName(const std::string& sweep) {
  return sweep.ends_with(kFresh) ? sweep : sweep + std::string(kFresh);
}

Project hardened(const Results& results, int setup, int sweep, std::optional<int> cell) {
  const Setup& original = results.setups()[setup];
  Project project = results.project();
  if (!project.study.empty())
    throw InputError(
        "a study has many policies for each agent; harden one in a project without a study");
  if (results.training(setup, 0) == nullptr)
    throw InputError("only a trained network can be hardened");

  const std::vector<Condition> targets =
      cell ? std::vector{conditionOf(*original.task, original.sweeps[sweep], *cell)}
           : failingCells(results, setup, sweep);
  Agent agent = {.name = original.agent.name + " hardened",
                 .learner = LearnerSettings::forTask(*original.task),
                 .robustness = {.kind = Robustness::Randomized,
                                .redraw = Redraw::Episode,
                                .uncertainty = widened(original, targets)},
                 .continues = original.agent.name};
  // Which model an episode is on shows only over many steps, so the agent must look further ahead.
  agent.learner.ppo.gamma = std::max(agent.learner.ppo.gamma, 0.99);
  agent.learner.ppo.learningRate = PpoSettings().learningRate;
  for (int number = 2; std::ranges::count(project.agents, agent.name, &Agent::name) > 0; ++number) {
    agent.name = fmt::format("{} hardened {}", original.agent.name, number);
  }
  project.agents.push_back(std::move(agent));

  Sweep fresh = original.sweeps[sweep];
  fresh.name = freshSweepName(fresh.name);
  fresh.firstEpisode += fresh.episodes;
  addOnce(project, fresh);
  addOnce(project, {.name = std::string(kFreshNominal),
                    .engine = fresh.engine,
                    .episodes = 4 * fresh.episodes,
                    .x = {"all_masses", {1}},
                    .firstEpisode = fresh.firstEpisode});
  return project;
}

}  // namespace ballast
