#pragma once

#include "core/learn/q_function.h"

namespace ballast {

/// Deep Q-learning (Mnih et al. 2015). With a soft-robust backup it is SR-DQN (Derman et al. 2018).
class Dqn final : public ReplayLearner {
 public:
  Dqn(const Task& task, const DqnSettings& settings, const TrainingOptions& options);

  void explore(const Rows<float>& observations, double progress, Rows<float>& actions) override;
  void value(const Rows<float>& observations, std::vector<double>& values) override;
  void learn(const Batch& batch, double learningRate) override;
  Training current() const override;

 private:
  const DqnSettings& settings_;
  bool continues_;
  MlpPolicy start_;
  QFunction q_;
  Random exploration_;
  Rows<float> outputs_;
};

}  // namespace ballast
