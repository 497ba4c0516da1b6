#pragma once

#include <filesystem>
#include <set>

#include "core/evaluate/sweep.h"
#include "core/rollout/training.h"

namespace ballast {

struct Agent {
  enum class Source { Trained, Random, File };

  std::string name;
  Source source = Source::Trained;

  Learner learner = Learner::Ppo;
  RobustnessSettings robustness = {};
  PpoSettings ppo = {};
  /// PPO's keys that the user gave. They stay as they are when the task's defaults change.
  std::set<std::string> givenPpoKeys = {};

  std::filesystem::path policyFile = {};
  std::string policyChecksum = {};  ///< Of that file's content.

  bool operator==(const Agent&) const = default;
};
/// The plain settings; PPO's, the uncertainty and the source are read apart.
Fields fields(Agent& agent);

/// A comparison of two sweeps, by their names.
struct Transfer {
  std::string source;
  std::string target;

  bool operator==(const Transfer&) const = default;
};
Fields fields(Transfer& transfer);

/// Everything that a project file says. It is a value: undo keeps old copies of it.
struct Project {
  std::string title = "Untitled";
  int seed = 1;
  int seeds = 5;
  TaskSettings task = {};
  std::filesystem::path mechanismFile = {};  ///< Where the task's mechanism text came from.
  std::vector<Agent> agents = {};
  std::vector<Sweep> sweeps = {};
  std::vector<Transfer> transfers = {};

  /// The index of the sweep of that name, or -1.
  int findSweep(std::string_view name) const;
  bool operator==(const Project&) const = default;
};
Fields fields(Project& project);

/// Checks all of a project before any work starts. Throws SettingError.
void validate(const Project& project);

/// The project moved to another task. Uncertainty and sweeps carry over where they can, and PPO
/// takes the new task's defaults except where the user chose.
Project withTask(Project project, const TaskSettings& task);

}  // namespace ballast
