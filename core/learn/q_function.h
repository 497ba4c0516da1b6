#pragma once

#include "core/learn/replay.h"
#include "core/nn/adam.h"

namespace ballast {

/// A network of action values, with the target network that follows it slowly. Both work in units
/// of a typical value, so that one learning rate suits all tasks.
class QFunction {
 public:
  /// `network` gives values in the task's own units if it is `trained`.
  QFunction(Mlp network, bool trained, const Task& task, const ReplaySettings& settings);

  const Mlp& online() const { return online_; }
  const Mlp& target() const { return target_; }
  double unit() const { return unit_; }
  /// The online network, in the task's own units.
  Mlp inTaskUnits() const;

  /// One step towards `targets`, which are in the task's units.
  void fit(const Rows<float>& inputs, std::span<const float> chosen,
           std::span<const double> targets, double learningRate);

 private:
  const ReplaySettings& settings_;
  double unit_;
  Mlp online_;
  Mlp target_;
  Adam adam_;
  AlignedFloats gradient_;
  std::vector<float> scaledTargets_;
};

/// An actor and a critic of state and action, as DDPG and MPO start with them.
Training actorAndCritic(const Task& task, const ReplaySettings& settings,
                        const TrainingOptions& options);

}  // namespace ballast
