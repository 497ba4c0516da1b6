#pragma once

#include "core/robust/robustness.h"
#include "core/rollout/policy.h"

// What a learner is told, and what it returns. These live below the learners so that the window
// can use them without linking any.
namespace ballast {

enum class Learner { Ppo };
std::vector<Option> options(Learner);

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
/// Checks each field and how they fit together. Throws SettingError.
void validate(PpoSettings ppo);

struct CurvePoint {
  int64_t steps = 0;
  double seconds = 0;
  std::optional<double> score;  ///< Of the latest episodes to end; empty before the first.
};

struct Training {
  MlpPolicy policy;
  std::vector<float> logDeviation = {};  ///< Of the Gaussian that explored continuous actions.
  std::optional<Mlp> critic = {};        ///< From scaled observations to value.
  std::vector<CurvePoint> curve = {};    ///< One point for each iteration.
};

}  // namespace ballast
