#include "core/learn/warm_start.h"

#include "core/rollout/episodes.h"

namespace ballast {
namespace {

/// The same function of raw observations, through the task's scaling. Adam moves all weights
/// about equally, so an input that stays tiny, as a pole's angle does, would hardly be learned
/// from.
void adoptScaling(const Task& task, MlpPolicy& policy) {
  if (std::isfinite(policy.scaling.limit)) return;
  const Scaling old = std::exchange(policy.scaling, Scaling::forTask(task));
  const Layer& layer = policy.network.layers().front();
  const std::span<float> parameters = policy.network.parameters();
  for (int i = 0; i < layer.inputs; ++i) {
    for (int o = 0; o < layer.outputs; ++o) {
      float& weight = parameters[layer.weight(i, o)];
      parameters[layer.bias(o)] +=
          weight * old.factor[i] * (policy.scaling.centre[i] - old.centre[i]);
      weight *= old.factor[i] / policy.scaling.factor[i];
    }
  }
}

/// Sees what a policy sees, and notes how far apart its choices' outputs lie.
struct GapMeter final : Policy {
  explicit GapMeter(const MlpPolicy& measured) : policy(measured) {}

  void act(const Rows<float>& observations, std::span<Random> streams,
           Rows<float>& actions) const override {
    Rows<float> scaled;
    policy.scaling.apply(observations, scaled);
    policy.network.forward(scaled, actions);
    for (int row = 0; row < actions.count(); ++row, ++count) {
      sum += std::ranges::max(actions[row]) - std::ranges::min(actions[row]);
    }
    policy.act(observations, streams, actions);
  }

  const MlpPolicy& policy;
  mutable double sum = 0;
  mutable int count = 0;
};

/// Outputs become logits that are about 1 apart. Action values would be too close to choose by,
/// and a converged policy's logits too far apart to try anything else.
void scaleAsLogits(const Task& task, MlpPolicy& policy, uint32_t seed) {
  const Mechanism model = task.nominalModel(task.settings().engine);
  Episodes episodes(task, task.settings().engine);
  for (int i = 0; i < 8; ++i) {
    episodes.add({&model,
                  {},
                  Random(seed, Purpose::Validation, 0, i),
                  Random(seed, Purpose::Validation, 1, i)});
  }
  const GapMeter meter(policy);
  episodes.playOut(meter, {}, [](int /*row*/) {});
  if (meter.sum > 0) policy.network.scaleOutputs(static_cast<float>(meter.count / meter.sum));
}

}  // namespace

Training warmStart(const Task& task, const PpoSettings& settings, const MlpPolicy& policy,
                   uint32_t seed) {
  Random random(seed, Purpose::Weights);
  Training training = {.policy = policy,
                       .critic = randomNetwork(policy.network.sizes().front(), settings.hidden, 1,
                                               Activation::Tanh, 1, random)};
  adoptScaling(task, training.policy);
  if (policy.space.discrete) {
    scaleAsLogits(task, training.policy, seed);
  } else {
    training.logDeviation.assign(policy.space.size,
                                 static_cast<float>(std::log(settings.exploration)));
  }
  return training;
}

}  // namespace ballast
