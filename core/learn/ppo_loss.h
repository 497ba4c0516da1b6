#pragma once

#include "core/nn/mlp.h"
#include "core/rollout/learner_settings.h"

// PPO's policy loss. Its gradient is written out by hand, because autograd's overhead would be
// most of the training time; the tests hold it against LibTorch's autograd.
namespace ballast {

/// Collected steps. All but the observations are padded, so that whole vectors can be read.
struct Samples {
  enum class Network { Actor, Critic };

  Rows<float> observations;  ///< Scaled, with one row for each step.
  Rows<float> actions;       ///< One row for each number of an action.

  std::vector<float> logProbabilities;  ///< Under the policy that chose the action.
  std::vector<float> advantages;
  std::vector<float> valueTargets;

  void resize(int count, int observationSize, int actionWidth);
  /// Takes the steps `chosen` of `all`, as far as the network learns from them.
  void gather(const Samples& all, std::span<const int> chosen, Network network);
};

struct ActorGradient {
  AlignedFloats network;
  std::vector<float> logDeviation;
  double divergence = 0;  ///< An estimate of KL(old policy || this one).
};

/// The gradient of the clipped objective (equation 4.2 of the thesis), as a loss:
///
///     -mean(min(ratio A, clip(ratio, 1 - e, 1 + e) A)) - entropy bonus * mean(entropy)
///
/// The actor outputs logits, or if `logDeviation` is not empty the mean of a Gaussian.
void actorGradient(const Mlp& actor, std::span<const float> logDeviation, const Samples& samples,
                   const PpoSettings& settings, ActorGradient& gradient);

/// Draws an action from the actor's output, and returns its log probability.
float sampleAction(std::span<const float> output, std::span<const float> logDeviation,
                   Random& random, std::span<float> action);

}  // namespace ballast
