#pragma once

#include "core/learn/learner.h"
#include "core/learn/replay_buffer.h"

namespace ballast {

/// What sets DQN, DDPG and MPO apart. None of them knows about robustness: they say what a state
/// is worth, and are handed their targets.
class ReplayLearner {
 public:
  virtual ~ReplayLearner() = default;

  /// Acts on scaled observations. `progress` runs from 0 to 1 over the training.
  virtual void explore(const Rows<float>& observations, double progress, Rows<float>& actions) = 0;
  /// The value of each scaled successor, by the target networks.
  virtual void value(const Rows<float>& observations, std::vector<double>& values) = 0;
  /// One update towards the batch's targets.
  virtual void learn(const Batch& batch, double learningRate) = 0;
  /// The networks as they are now.
  virtual Training current() const = 0;
};

/// Acts, stores and replays. These learners can collapse late, so the result is the policy that
/// did best in the test after each iteration.
Training trainByReplay(ReplayLearner& learner, const Task& task, const ReplaySettings& settings,
                       const RobustnessSettings& robustness, const TrainingOptions& options);

constexpr double kMaxReplayGradientNorm = 10;

}  // namespace ballast
