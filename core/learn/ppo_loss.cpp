#include "core/learn/ppo_loss.h"

#include <Eigen/Core>

namespace ballast {
namespace {

// One row for each sample of a tile. The fixed largest sizes keep these off the heap.
using Column = Eigen::Array<float, Eigen::Dynamic, 1, Eigen::ColMajor, kTileSamples, 1>;
using Columns =
    Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor, kTileSamples, kMaxJoints>;
using ActionRows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const Eigen::ArrayXf> inTile(const std::vector<float>& values, const Tile& tile) {
  return {values.data() + tile.first, tile.count};
}

/// The loss over one minibatch, a tile at a time.
struct ClippedLoss {
  const Samples& samples;
  float clip;
  float entropyBonus;
  float perSample;
  ActorGradient& result;

  /// d loss / d log probability. A sample that has moved past the clip pulls no further.
  Column slope(const Tile& tile, const Column& logProbability) const {
    const Column logRatio = logProbability - inTile(samples.logProbabilities, tile);
    const Column ratio = logRatio.exp();
    result.divergence += perSample * (ratio - 1 - logRatio).sum();
    const auto advantage = inTile(samples.advantages, tile);
    const Column gain = (ratio - 1) * advantage;
    return -perSample * ratio * advantage * (gain <= clip * advantage.abs()).cast<float>();
  }

  void categorical(const Tile& tile, int choices) const {
    Columns logP = Eigen::Map<const Eigen::ArrayXXf>(tile.outputs, tile.count, choices);
    logP.colwise() -= Column(logP.rowwise().maxCoeff());
    Columns p = logP.exp();
    const Column total = p.rowwise().sum();
    p.colwise() /= total;
    logP.colwise() -= Column(total.log());

    const float* chosen = samples.actions[tile.first].data();
    Column logProbability(tile.count);
    for (int s = 0; s < tile.count; ++s) logProbability[s] = logP(s, static_cast<int>(chosen[s]));
    const Column pull = slope(tile, logProbability);

    // d log p(a) / d logit_k = [k = a] - p_k
    Eigen::Map<Eigen::ArrayXXf> gradient(tile.outputGradient, tile.count, choices);
    gradient = p.colwise() * Column(-pull);
    for (int s = 0; s < tile.count; ++s) gradient(s, static_cast<int>(chosen[s])) += pull[s];
    if (entropyBonus == 0) return;
    // d entropy / d logit_k = -p_k (log p_k + entropy)
    const Column entropy = -(p * logP).rowwise().sum();
    gradient += entropyBonus * perSample * p * (logP.colwise() + entropy);
  }

  void gaussian(const Tile& tile, std::span<const float> logDeviation) const {
    const int size = static_cast<int>(logDeviation.size());
    Columns z = Eigen::Map<const ActionRows>(samples.actions[tile.first].data(), tile.count, size);
    z -= Eigen::Map<const Eigen::ArrayXXf>(tile.outputs, tile.count, size);
    Column logProbability = Column::Zero(tile.count);
    for (int i = 0; i < size; ++i) {
      z.col(i) *= std::exp(-logDeviation[i]);
      logProbability -= 0.5F * z.col(i).square() + logDeviation[i];
    }
    const Column pull = slope(tile, logProbability);

    // d log p / d mean = z / deviation,   d log p / d log deviation = z^2 - 1
    Eigen::Map<Eigen::ArrayXXf> gradient(tile.outputGradient, tile.count, size);
    for (int i = 0; i < size; ++i) {
      gradient.col(i) = pull * z.col(i) * std::exp(-logDeviation[i]);
      result.logDeviation[i] += (pull * (z.col(i).square() - 1) - entropyBonus * perSample).sum();
    }
  }
};

}  // namespace

void Samples::resize(int count, int observationSize, int actionWidth) {
  observations.resize(count, observationSize);
  actions.resize(count, actionWidth);
  for (auto* column : {&logProbabilities, &advantages, &valueTargets}) column->resize(count);
}

void Samples::gather(const Samples& all, std::span<const int> chosen) {
  resize(static_cast<int>(chosen.size()), all.observations.width(), all.actions.width());
  for (int row = 0; row < observations.count(); ++row) {
    const int source = chosen[row];
    observations.setRow(row, all.observations[source]);
    actions.setRow(row, all.actions[source]);
    logProbabilities[row] = all.logProbabilities[source];
    advantages[row] = all.advantages[source];
    valueTargets[row] = all.valueTargets[source];
  }
}

void actorGradient(const Mlp& actor, std::span<const float> logDeviation, const Samples& samples,
                   const PpoSettings& settings, ActorGradient& gradient) {
  gradient.logDeviation.assign(logDeviation.size(), 0.0F);
  gradient.divergence = 0;
  const ClippedLoss loss = {samples, static_cast<float>(settings.clip),
                            static_cast<float>(settings.entropy),
                            1 / static_cast<float>(samples.observations.count()), gradient};
  const auto onTile = [&](const Tile& tile) {
    if (logDeviation.empty()) return loss.categorical(tile, actor.sizes().back());
    loss.gaussian(tile, logDeviation);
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
