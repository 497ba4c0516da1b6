#pragma once

#include "core/project/project.h"

namespace ballast {

/// One agent on its task with its sweeps: a row of the result tables, run once for each seed.
struct Setup {
  Agent agent;
  std::shared_ptr<const Task> task;
  std::vector<Sweep> sweeps;
  int declared = -1;  ///< Its index among the project's agents; -1 for an added baseline.
  int baseline = -1;  ///< The setup that acts at random on the same task, if there is one.

  /// Hashes of all the settings that decide the policy, and each sweep's scores.
  uint64_t policyKey = 0;
  std::vector<uint64_t> sweepKeys = {};

  bool isListed() const { return declared >= 0; }
  bool hasTraining() const { return agent.source != Agent::Source::Random; }
};

/// Checks the project and lays out its work. Transfers need a random baseline, so one is added,
/// unlisted, where the project has none. Throws SettingError.
std::vector<Setup> setupsOf(const Project& project);

}  // namespace ballast
