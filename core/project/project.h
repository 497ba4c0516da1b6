#pragma once

#include <filesystem>
#include <set>

#include "core/base/version.h"
#include "core/evaluate/breaking_points.h"
#include "core/rollout/learner_settings.h"
#include "core/rollout/training.h"
#include "core/tabular/lab_settings.h"

namespace ballast {

struct Agent {
  enum class Source { Trained, Random, File };

  std::string name;
  Source source = Source::Trained;

  LearnerSettings learner = {};
  RobustnessSettings robustness = {};
  /// The learners' keys that the user gave, such as "ppo.gamma". They stay as they are when the
  /// task's defaults change.
  std::set<std::string> givenKeys = {};

  std::string continues = {};  ///< The agent whose policy it starts from, if any.
  std::filesystem::path policyFile = {};
  std::string policyChecksum = {};  ///< Of that file's content.

  bool operator==(const Agent&) const = default;
};
/// The plain settings; the learners' tables, the uncertainty and the source are read apart.
Fields fields(Agent& agent);
/// The agent's settings for one learner that are not the task's defaults, each as "key = value".
std::vector<std::string> chosenSettings(Agent agent, Learner learner, const Task& task);

/// A comparison of two sweeps, by their names.
struct Transfer {
  std::string source;
  std::string target;
  int learn = 0;
  std::optional<double> threshold = {};

  bool operator==(const Transfer&) const = default;
};
Fields fields(Transfer& transfer);

/// One dimension of a study: a setting, and the values that it takes in turn.
struct Vary {
  std::string name;
  std::string over;    ///< A key as `--set` takes it. If empty, each value is a table of settings.
  std::string values;  ///< A TOML list, as text.

  bool operator==(const Vary&) const = default;
};
Fields fields(Vary& vary);

/// Over all agents, variants and seeds.
constexpr size_t kMostTrainings = 100'000;

/// Everything that a project file says. It is a value: undo keeps old copies of it.
struct Project {
  std::string title = "Untitled";
  int seed = 1;
  int seeds = 5;
  bool thesisTables = false;
  TaskSettings task = {};
  std::filesystem::path mechanismFile = {};  ///< Where the task's mechanism text came from.
  std::vector<Agent> agents = {};
  std::vector<Sweep> sweeps = {};
  std::vector<Transfer> transfers = {};
  std::vector<Vary> study = {};
  BreakingSettings breaking = {};
  LabSettings lab = {};
  /// From a run folder: each variant of the study as it was resolved then. Edits clear it.
  std::vector<std::string> recordedVariants = {};
  /// From a run folder: the version that computed it.
  std::string writtenBy = version();
  /// Part of every key, to keep apart results that this program would compute otherwise. It is
  /// never saved.
  std::string provenance = {};

  /// The index of the sweep of that name, or -1.
  int findSweep(std::string_view name) const;
  bool operator==(const Project&) const = default;
};
Fields fields(Project& project);

/// Checks all of a project before any work starts. Throws SettingError.
void validate(const Project& project);

/// The project moved to another task. Uncertainty and sweeps carry over where they can, and the
/// learners take the new task's defaults except where the user chose.
Project withTask(Project project, const TaskSettings& task);

}  // namespace ballast
