// Each vector holds one number for each of several samples. Highway compiles this file once for
// each instruction set.
#include "core/learn/ppo_loss.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/learn/ppo_loss.cpp"
#include <hwy/foreach_target.h>

#include "core/nn/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace {

/// The loss over the samples of one vector.
struct ClippedLoss {
  const Samples& samples;
  const Tile& tile;
  int first;  ///< Of the vector, within the tile.
  float clip;
  float entropyBonus;
  ActorGradient& result;

  float perSample() const { return 1 / static_cast<float>(samples.observations.count()); }
  Vector column(const float* values) const {
    return hn::LoadU(kFloats, values + tile.first + first);
  }
  Vector output(int index) const { return hn::Load(kFloats, tile.output(index) + first); }
  void setGradient(int index, Vector value) const {
    hn::Store(value, kFloats, tile.gradient(index) + first);
  }
  /// The last vector may reach past the last sample.
  float sumOf(Vector value) const {
    return sumOfLanes(hn::IfThenElseZero(hn::FirstN(kFloats, tile.count - first), value));
  }

  /// d loss / d log probability. A sample that has moved past the clip pulls no further.
  Vector slope(Vector logProbability) const {
    const Vector logRatio = logProbability - column(samples.logProbabilities.data());
    const Vector ratio = hn::Exp(kFloats, hn::Min(logRatio, all(40)));
    result.divergence += perSample() * sumOf(ratio - all(1) - logRatio);
    const Vector advantage = column(samples.advantages.data());
    const auto clipped = (ratio - all(1)) * advantage > all(clip) * hn::Abs(advantage);
    return hn::IfThenZeroElse(clipped, all(-perSample()) * ratio * advantage);
  }

  void categorical(int choices) const {
    Vector highest = output(0);
    for (int k = 1; k < choices; ++k) highest = hn::Max(highest, output(k));
    Vector weights[kMaxJoints];
    Vector total = all(0);
    for (int k = 0; k < choices; ++k) total += weights[k] = decay(output(k) - highest);
    const Vector logTotal = highest + hn::Log(kFloats, total);
    const Vector inverse = all(1) / total;

    const Vector chosen = column(samples.actions.data());
    Vector logProbability = all(0);
    Vector entropy = all(0);
    for (int k = 0; k < choices; ++k) {
      logProbability = hn::IfThenElse(chosen == all(static_cast<float>(k)), output(k) - logTotal,
                                      logProbability);
      entropy -= weights[k] * inverse * (output(k) - logTotal);
    }
    const Vector pull = slope(logProbability);
    for (int k = 0; k < choices; ++k) {
      // d log p(a) / d logit_k = [k = a] - p_k,   d entropy / d logit_k = -p_k (log p_k + entropy)
      const Vector p = weights[k] * inverse;
      setGradient(k, hn::IfThenElseZero(chosen == all(static_cast<float>(k)), pull) - pull * p +
                         all(entropyBonus * perSample()) * p * (output(k) - logTotal + entropy));
    }
  }

  void gaussian(std::span<const float> logDeviation, std::span<const float> precision) const {
    const int size = static_cast<int>(logDeviation.size());
    Vector z[kMaxJoints];
    Vector logProbability = all(0);
    for (int i = 0; i < size; ++i) {
      z[i] = (column(samples.actions[i].data()) - output(i)) * all(precision[i]);
      logProbability -= all(0.5F) * z[i] * z[i] + all(logDeviation[i]);
    }
    const Vector pull = slope(logProbability);
    for (int i = 0; i < size; ++i) {
      // d log p / d mean = z / deviation,   d log p / d log deviation = z^2 - 1
      setGradient(i, pull * z[i] * all(precision[i]));
      result.logDeviation[i] +=
          sumOf(pull * (z[i] * z[i] - all(1)) - all(entropyBonus * perSample()));
    }
  }
};

}  // namespace

void tileGradient(const Tile& tile, int outputs, std::span<const float> logDeviation,
                  const Samples& samples, const PpoSettings& settings, ActorGradient& gradient) {
  std::array<float, kMaxJoints> precision{};
  for (size_t i = 0; i < logDeviation.size(); ++i) precision[i] = std::exp(-logDeviation[i]);
  for (int first = 0; first < tile.count; first += kLanes) {
    const ClippedLoss loss = {samples,
                              tile,
                              first,
                              static_cast<float>(settings.clip),
                              static_cast<float>(settings.entropy),
                              gradient};
    logDeviation.empty() ? loss.categorical(outputs) : loss.gaussian(logDeviation, precision);
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(tileGradient);

void Samples::resize(int count, int observationSize, int actionWidth) {
  observations.resize(count, observationSize);
  actions.resize(actionWidth, padded(count));
  for (auto* column : {&logProbabilities, &advantages, &valueTargets})
    column->resize(padded(count));
}

void Samples::gather(const Samples& all, std::span<const int> chosen, Network network) {
  resize(static_cast<int>(chosen.size()), all.observations.width(), all.actions.count());
  observations.gather(all.observations, chosen);
  const auto pick = [&](const float* from, float* to) {
    for (const int index : chosen) *to++ = from[index];
  };
  if (network == Network::Critic) return pick(all.valueTargets.data(), valueTargets.data());
  for (int i = 0; i < actions.count(); ++i) pick(all.actions[i].data(), actions[i].data());
  pick(all.logProbabilities.data(), logProbabilities.data());
  pick(all.advantages.data(), advantages.data());
}

void actorGradient(const Mlp& actor, std::span<const float> logDeviation, const Samples& samples,
                   const PpoSettings& settings, ActorGradient& gradient) {
  gradient.logDeviation.assign(logDeviation.size(), 0.0F);
  gradient.divergence = 0;
  const auto onTile = [&](const Tile& tile) {
    HWY_DYNAMIC_DISPATCH(tileGradient)
    (tile, actor.sizes().back(), logDeviation, samples, settings, gradient);
  };
  actor.backward(samples.observations, onTile, gradient.network);
}

float sampleAction(std::span<const float> output, std::span<const float> logDeviation,
                   Random& random, std::span<float> action) {
  if (!logDeviation.empty()) {
    float logProbability = 0;  // without the constant, which cancels in every ratio
    for (size_t i = 0; i < output.size(); ++i) {
      const auto z = static_cast<float>(random.normal());
      action[i] = output[i] + z * std::exp(logDeviation[i]);
      logProbability -= 0.5F * z * z + logDeviation[i];
    }
    return logProbability;
  }
  const float highest = std::ranges::max(output);
  std::array<float, kMaxJoints> cumulative{};
  float total = 0;
  for (size_t k = 0; k < output.size(); ++k) cumulative[k] = total += std::exp(output[k] - highest);
  const double threshold = random.uniform() * total;
  size_t chosen = 0;
  for (size_t k = 0; k + 1 < output.size(); ++k) chosen += cumulative[k] < threshold ? 1 : 0;
  action[0] = static_cast<float>(chosen);
  return output[chosen] - highest - std::log(total);
}

}  // namespace ballast
#endif
