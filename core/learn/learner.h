#pragma once

#include <chrono>
#include <stop_token>

#include "core/rollout/learner_settings.h"
#include "core/rollout/training.h"

// What all four learners share.
namespace ballast {

struct TrainingOptions {
  uint32_t seed = 1;
  std::stop_token stop = {};  ///< Ends the training with Cancelled.
  /// Sees the training at its start and after each iteration. Watching cannot change the result.
  std::function<void(const Training&)> onIteration = {};
  const Training* continueFrom = nullptr;  ///< An earlier training by the same learner.
};

/// Trains with the chosen learner. Throws LossNotFinite if its numbers run away.
Training train(const Task& task, const LearnerSettings& settings,
               const RobustnessSettings& robustness, const TrainingOptions& options);

Mlp randomNetwork(int inputs, const std::vector<int>& hidden, int outputs, Activation activation,
                  float outputGain, Random& random);

/// The small last layer makes all actions about equally likely at first.
MlpPolicy untrainedPolicy(const Task& task, const std::vector<int>& hidden, Activation activation,
                          Random& random);

/// The gradient of mean((value - target)^2) / 2, where a sample's value is output `chosen[sample]`
/// of the network. Without `chosen`, it is the only output.
void squaredErrorGradient(const Mlp& network, const Rows<float>& inputs,
                          std::span<const float> chosen, std::span<const float> targets,
                          AlignedFloats& gradient);

/// Keeps a training's learning curve, and shows it to whoever watches.
class CurveRecorder {
 public:
  CurveRecorder(const TrainingOptions& options, Training& training);

  /// Ends an iteration, with the scores of the episodes that ended in it. If none did, the last
  /// mean stands.
  void add(int steps, const std::vector<double>& scores);

 private:
  const TrainingOptions& options_;
  Training& training_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ballast
