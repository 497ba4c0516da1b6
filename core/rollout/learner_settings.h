#pragma once

#include "core/nn/activation.h"
#include "core/robust/robustness.h"
#include "core/tasks/task.h"

// What each learner is told. These live below the learners so that the window can use them
// without linking any.
namespace ballast {

enum class Learner { Ppo, Dqn, Ddpg, Mpo };
std::vector<Option> options(Learner);
inline constexpr std::array kLearners = {Learner::Ppo, Learner::Dqn, Learner::Ddpg, Learner::Mpo};

bool suits(Learner learner, ActionSpace space);

struct PpoSettings {
  int iterations = 60;
  int steps = 9600;
  int minibatch = 1200;
  int passes = 8;
  double learningRate = 1e-3;
  bool anneal = true;
  double gamma = 0.95;
  double lambda = 0.95;
  double clip = 0.2;
  double targetKl = 0.01;
  double entropy = 0;
  double exploration = 0.6;
  std::vector<int> hidden = {64, 64};

  /// The defaults, with the length and the horizon that the task needs.
  static PpoSettings forTask(const Task& task);

  /// Keeping minimum values in the buffer, as the thesis does, comes to 1 - lambda.
  double defaultPessimism(Robustness kind) const {
    return backupOf(kind) == Backup::Minimum ? 1 - lambda : 1;
  }

  bool operator==(const PpoSettings&) const = default;
};
Fields fields(PpoSettings& ppo);

/// What the three learners that replay past steps have in common.
struct ReplaySettings {
  static constexpr double kDefaultPessimism = 1;

  int iterations = 40;
  int steps = 2000;
  int updates = 500;
  int batch = 128;
  int buffer = 200'000;
  double learningRate = 2e-3;
  bool anneal = true;
  double gamma = 0.99;
  double targetRate = 0.02;
  std::vector<int> hidden = {64, 64};
  Activation activation = Activation::Silu;

  /// The buffer never holds more than the training collects.
  int capacity() const {
    return static_cast<int>(std::min<double>(buffer, 1.0 * iterations * steps));
  }

  bool operator==(const ReplaySettings&) const = default;
};

struct DqnSettings : ReplaySettings {
  double exploration = 0.05;
  double explorationShare = 0.2;

  bool operator==(const DqnSettings&) const = default;
};
Fields fields(DqnSettings& dqn);

struct DdpgSettings : ReplaySettings {
  double exploration = 0.2;

  bool operator==(const DdpgSettings&) const = default;
};
Fields fields(DdpgSettings& ddpg);

struct MpoSettings : ReplaySettings {
  double exploration = 0.6;
  int samples = 8;
  int targetSamples = 2;
  double weightKl = 0.1;
  double meanKl = 0.005;
  double deviationKl = 1e-6;
  int period = 50;
  double entropyWeight = 0;

  bool operator==(const MpoSettings&) const = default;
};
Fields fields(MpoSettings& mpo);

/// The chosen learner, and the settings of each, so that switching back restores them.
struct LearnerSettings {
  Learner kind = Learner::Ppo;
  PpoSettings ppo = {};
  DqnSettings dqn = {};
  DdpgSettings ddpg = {};
  MpoSettings mpo = {};

  /// The defaults, with the length and the horizon that the task needs.
  static LearnerSettings forTask(const Task& task, Learner kind = Learner::Ppo);

  /// Null for PPO.
  const ReplaySettings* replay() const;
  int iterations() const { return kind == Learner::Ppo ? ppo.iterations : replay()->iterations; }
  void setIterations(int count);
  int64_t totalSteps() const;
  double gamma() const { return kind == Learner::Ppo ? ppo.gamma : replay()->gamma; }
  /// The papers of DQN, DDPG and MPO define the strict robust backup.
  double defaultPessimism(Robustness robustness) const {
    return kind == Learner::Ppo ? ppo.defaultPessimism(robustness)
                                : ReplaySettings::kDefaultPessimism;
  }

  bool operator==(const LearnerSettings&) const = default;
};

/// One learner's table in a project file. It has the learner's name.
Fields fields(LearnerSettings& settings, Learner learner);

/// Checks that the chosen learner can train on the task with a backup over this many models.
/// Throws SettingError, with a key of the agent.
void validate(LearnerSettings settings, const Task& task, size_t models);

}  // namespace ballast
