#pragma once

#include "core/learn/q_function.h"

namespace ballast {

/// A Gaussian policy. The mean depends on the state, and the deviation does not.
struct GaussianPolicy {
  Mlp mean;
  std::vector<float> logDeviation;
};

/// The two parts of KL(old || new), as a mean over states; or a multiplier for each.
struct MeanAndDeviation {
  double mean = 0;
  double deviation = 0;
};

MeanAndDeviation divergence(const GaussianPolicy& old, const GaussianPolicy& policy,
                            const Rows<float>& observations);

/// The E-step. `values` has one row of sampled actions' values for each state, and leaves as the
/// weights softmax(Q / eta). Returns the temperature eta, which minimises the dual
///
///     eta epsilon + eta mean over states of ln mean over actions of exp(Q / eta)
double weighActions(Rows<float>& values, double epsilon, double guess);

/// Actions sampled from the old policy: action = old mean + old deviation * noise.
struct WeightedActions {
  Rows<float> oldMeans;  ///< One row for each state.
  Rows<float> noise;     ///< One row for each sample; a state's samples lie together.
  Rows<float> weights;   ///< One row for each state, which sums to 1.
};

struct MpoGradient {
  AlignedFloats mean;
  std::vector<float> logDeviation;
  MeanAndDeviation divergence;
};

/// The M-step's gradient. The mean and the deviation are each fitted with the other held at its
/// old value, and each has its own bound (Abdolmaleki et al. 2018):
///
///     -sum of weight * (ln N(a; mean, old deviation) + ln N(a; old mean, deviation))
///     + multipliers . KL(old || new) + (excess of the mean over +-1, in old deviations)^2 / 2
void mpoGradient(const GaussianPolicy& old, const GaussianPolicy& policy,
                 const Rows<float>& observations, const WeightedActions& actions,
                 MeanAndDeviation multipliers, MpoGradient& gradient);

/// Maximum a posteriori policy optimisation. With a robust or a soft-robust backup it is R-MPO or
/// SR-MPO, and with an entropy weight RE-MPO or SRE-MPO (Mankowitz et al. 2019).
class Mpo final : public ReplayLearner {
 public:
  Mpo(const Task& task, const MpoSettings& settings, const TrainingOptions& options);

  void explore(const Rows<float>& observations, double progress, Rows<float>& actions) override;
  void value(const Rows<float>& observations, std::vector<double>& values) override;
  void learn(const Batch& batch, double learningRate) override;
  Training current() const override;

  /// The noise that `value` adds to the mean, in deviations: one row for each sample.
  const Rows<float>& targetNoise() const { return targetNoise_; }
  GaussianPolicy& policy() { return policy_; }

 private:
  void drawNoise(int rows, Rows<float>& noise);
  void valueSamples(const Mlp& critic, const Rows<float>& observations, const Rows<float>& means,
                    const std::vector<float>& logDeviation, const Rows<float>& noise, int samples);
  void improvePolicy(const Rows<float>& observations, double learningRate);
  void acceptPolicy(const Rows<float>& observations);

  const MpoSettings& settings_;
  Training start_;
  GaussianPolicy policy_;
  GaussianPolicy old_;
  QFunction q_;
  Adam meanAdam_;
  Adam deviationAdam_;
  Random exploration_;
  Random sampling_;
  double temperature_ = 1;
  MeanAndDeviation multipliers_ = {1, 1};
  int64_t updates_ = 0;
  Rows<float> targetNoise_;
  WeightedActions actions_;
  MpoGradient gradient_;
  Rows<float> means_;
  Rows<float> inputs_;
  Rows<float> sampleValues_;
};

}  // namespace ballast
