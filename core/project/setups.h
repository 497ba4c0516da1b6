#pragma once

#include "core/project/project.h"

namespace ballast {

/// Further learning on a transfer's target engine, and learning there from nothing.
struct LearningRace {
  int transfer = 0;
  int onward = 0;  ///< The setup that continues from the agent's policy.
  int afresh = 0;  ///< The setup that starts untrained.
};

/// One agent in one variant of the project: a row of the result tables, run once for each seed.
struct Setup {
  Agent agent;  ///< In a study, its name tells the variant too.
  std::shared_ptr<const Task> task;
  std::vector<Sweep> sweeps;
  int declared = -1;  ///< Its index among the project's agents; -1 if Ballast added it.
  /// For each dimension of the study, its value's index; -1 where that makes no difference to it.
  std::vector<int> levels = {};
  /// Setups of one group have the same task and sweeps, so their scores can be compared.
  int group = 0;
  std::string groupName = {};
  std::vector<std::string> choices =
      {};             ///< The labels of the levels that differ within its group.
  int baseline = -1;  ///< The setup that acts at random in its group, if there is one.

  std::vector<LearningRace> races = {};
  int racer = -1;   ///< If it is one side of a race: the setup whose race it is.
  int parent = -1;  ///< The setup whose policy it starts from, if any.

  /// Hashes of all the settings that decide the policy, and each sweep's scores.
  uint64_t policyKey = 0;
  std::vector<uint64_t> sweepKeys = {};
  std::optional<BreakingSettings> breaking = {};  ///< If its breaking points are wanted.
  uint64_t breakingKey = 0;

  bool isListed() const { return declared >= 0; }
  bool hasTraining() const { return agent.source != Agent::Source::Random; }
  /// Whether it is part of the variant with these levels.
  bool isAt(const std::vector<int>& chosen) const;
};

/// Checks the project and lays out its work. The listed setups come first. Transfers and studies
/// need a random baseline, so one is added where the project has none. Throws SettingError.
std::vector<Setup> setupsOf(const Project& project);

}  // namespace ballast
