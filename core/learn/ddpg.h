#pragma once

#include "core/learn/q_function.h"

namespace ballast {

/// How strongly the actor's outputs are drawn to zero. Far out, tanh passes no gradient back, and
/// an actor that went there could never return.
constexpr float kSaturationCost = 1e-3F;

/// The gradient of mean(-Q(s, tanh(x)) + kSaturationCost |x|^2 / 2), where x = actor(s).
void ddpgActorGradient(const Mlp& actor, const Mlp& critic, const Rows<float>& observations,
                       AlignedFloats& gradient);

/// Deep deterministic policy gradient (Lillicrap et al. 2016). With a soft-robust backup it is
/// SR-DDPG (Derman et al. 2018).
class Ddpg final : public ReplayLearner {
 public:
  Ddpg(const Task& task, const DdpgSettings& settings, const TrainingOptions& options);

  void explore(const Rows<float>& observations, double progress, Rows<float>& actions) override;
  void value(const Rows<float>& observations, std::vector<double>& values) override;
  void learn(const Batch& batch, double learningRate) override;
  Training current() const override;

 private:
  const DdpgSettings& settings_;
  Training training_;
  Mlp& actor_;
  Mlp targetActor_;
  QFunction q_;
  Adam adam_;
  Random exploration_;
  bool warmsUp_;
  AlignedFloats gradient_;
  Rows<float> actions_;
  Rows<float> inputs_;
  Rows<float> outputs_;
};

}  // namespace ballast
