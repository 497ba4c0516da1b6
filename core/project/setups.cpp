#include "core/project/setups.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/project/project_file.h"

namespace ballast {
namespace {

// Each is far above real use: the thesis's whole study has 10^8 episodes in 10^6 cells.
constexpr double kMostEpisodes = 1e11;
constexpr double kMostCells = 5e7;
constexpr double kMostTrainingSteps = 1e13;
constexpr double kMostIterations = 5e7;
constexpr double kMostRuns = 1e5;

void addKeys(Setup& setup) {
  TaskSettings task = setup.task->settings();
  std::string policy = fmt::format("{}\n{}", version(), effectiveText(setup.agent));
  if (setup.agent.source == Agent::Source::Trained) policy += effectiveText(task, task.engine);
  setup.policyKey = stableHash(policy);
  task.trainingNoise = {};
  for (const Sweep& sweep : setup.sweeps) {
    setup.sweepKeys.push_back(
        stableHash(policy + effectiveText(task, sweep.engine) + effectiveText(sweep)));
  }
}

void checkLimits(const std::vector<Setup>& setups, double seeds) {
  const auto add = [&](double& total, double each, double most, const char* what, auto key) {
    total += seeds * each;
    if (total <= most) return;
    throw SettingError(key(), fmt::format("over all agents and seeds the job would have more than "
                                          "{:g} {}, which is the limit",
                                          most, what));
  };
  double runs = 0;
  double steps = 0;
  double iterations = 0;
  double episodes = 0;
  double cells = 0;
  for (const Setup& setup : setups) {
    add(runs, 1, kMostRuns, "trainings", [] { return "seeds"; });
    if (setup.agent.source == Agent::Source::Trained) {
      const PpoSettings& ppo = setup.agent.ppo;
      const auto key = [&] { return fmt::format("agent[{}].ppo.iterations", setup.declared); };
      add(steps, 1.0 * ppo.iterations * ppo.steps, kMostTrainingSteps, "training steps", key);
      add(iterations, ppo.iterations, kMostIterations, "iterations", key);
    }
    for (size_t i = 0; i < setup.sweeps.size(); ++i) {
      const Sweep& sweep = setup.sweeps[i];
      add(episodes, 1.0 * sweep.cells() * sweep.episodes, kMostEpisodes, "episodes",
          [&] { return fmt::format("sweep[{}].episodes", i); });
      add(cells, sweep.cells(), kMostCells, "cells", [&] { return fmt::format("sweep[{}].x", i); });
    }
  }
}

}  // namespace

std::vector<Setup> setupsOf(const Project& project) {
  validate(project);
  const auto task = std::make_shared<const Task>(project.task);
  std::vector<Setup> setups;
  int baseline = -1;
  for (const Agent& agent : project.agents) {
    const int index = static_cast<int>(setups.size());
    if (agent.source == Agent::Source::Random && baseline < 0) baseline = index;
    setups.push_back({agent, task, project.sweeps, index});
  }
  if (baseline < 0 && !project.transfers.empty()) {
    baseline = static_cast<int>(setups.size());
    setups.push_back({{.name = "Random", .source = Agent::Source::Random}, task, project.sweeps});
  }
  checkLimits(setups, project.seeds);
  for (Setup& setup : setups) {
    setup.baseline = baseline;
    addKeys(setup);
  }
  return setups;
}

}  // namespace ballast
