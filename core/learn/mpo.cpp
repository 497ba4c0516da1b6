#include "core/learn/mpo.h"

#include <Eigen/Core>
#include <numeric>

namespace ballast {
namespace {

// Below this the critic would see too few different actions to tell them apart.
constexpr float kLeastExploration = -2.5F;

/// KL(from || to) of two Gaussians in one dimension is the sum of these two.
double meanPart(double from, double to, double logDeviation) {
  return 0.5 * std::pow((to - from) * std::exp(-logDeviation), 2);
}
double deviationPart(double logFrom, double logTo) {
  return logTo - logFrom + 0.5 * (std::exp(2 * (logFrom - logTo)) - 1);
}

double deviationPart(const GaussianPolicy& from, const GaussianPolicy& to) {
  double sum = 0;
  for (size_t i = 0; i < to.logDeviation.size(); ++i)
    sum += deviationPart(from.logDeviation[i], to.logDeviation[i]);
  return sum;
}

/// Dual ascent: a multiplier grows while its bound is broken, and shrinks while there is room.
void ascend(double& multiplier, double divergence, double bound) {
  const double excess = std::min(divergence / bound - 1, 1.0);
  multiplier = std::clamp(multiplier * std::exp(0.02 * excess), 1e-2, 1e6);
}

}  // namespace

MeanAndDeviation divergence(const GaussianPolicy& old, const GaussianPolicy& policy,
                            const Rows<float>& observations) {
  Rows<float> before;
  Rows<float> after;
  old.mean.forward(observations, before);
  policy.mean.forward(observations, after);
  double sum = 0;
  for (int row = 0; row < after.count(); ++row) {
    for (int i = 0; i < after.width(); ++i)
      sum += meanPart(before[row][i], after[row][i], old.logDeviation[i]);
  }
  return {sum / after.count(), deviationPart(old, policy)};
}

double weighActions(Rows<float>& values, double epsilon, double guess) {
  // One row for each state, stored column by column, so that vectors run across the states.
  Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> stored(
      values.data(), values.count(), values.width());
  Eigen::ArrayXXf q = stored;
  q.colwise() -= Eigen::ArrayXf(q.rowwise().maxCoeff());
  Eigen::ArrayXXf weights;

  // The dual's derivative is epsilon - KL(weights || equal weights), and rises with eta.
  const auto slopes = [&](double logEta) {
    const Eigen::ArrayXXf scaled = (q * static_cast<float>(std::exp(-logEta))).max(-50.0F);
    weights = scaled.exp();
    const Eigen::ArrayXf total = weights.rowwise().sum();
    weights.colwise() /= total;
    const Eigen::ArrayXf mean = (weights * scaled).rowwise().sum();
    const double kl = (mean - total.log()).mean() + std::log(values.width());
    const double variance = ((weights * scaled.square()).rowwise().sum() - mean.square()).mean();
    return std::pair(epsilon - kl, std::max(variance, 1e-12));
  };
  constexpr Range kLogEta = {-20, 20};
  double logEta = std::log(guess);
  for (int round = 0; round < 100; ++round) {
    const auto [slope, curvature] = slopes(logEta);
    const double next =
        std::clamp(logEta - std::clamp(slope / curvature, -0.5, 0.5), kLogEta.low, kLogEta.high);
    if (std::abs(next - logEta) < 1e-3) break;
    logEta = next;  // Newton's method, in steps short enough not to overshoot
  }
  stored = weights;
  return std::exp(logEta);
}

void mpoGradient(const GaussianPolicy& old, const GaussianPolicy& policy,
                 const Rows<float>& observations, const WeightedActions& actions,
                 MeanAndDeviation multipliers, MpoGradient& gradient) {
  const int size = actions.noise.width();
  const int samples = actions.weights.width();
  const double perState = 1.0 / observations.count();
  std::vector<double> spread(size);  // the weighted mean of the squared noise
  gradient.divergence = {0, deviationPart(old, policy)};

  const auto loss = [&](const Tile& tile) {
    for (int i = 0; i < size; ++i) {
      const double deviation = std::exp(old.logDeviation[i]);
      for (int s = 0; s < tile.count; ++s) {
        const int state = tile.first + s;

        double wanted = 0;  // how far the weighted actions lie from the old mean
        for (int n = 0; n < samples; ++n) {
          const float noise = actions.noise[state * samples + n][i];
          wanted += deviation * actions.weights[state][n] * noise;
          spread[i] += perState * actions.weights[state][n] * noise * noise;
        }
        const double mean = tile.output(i)[s];
        const double moved = mean - actions.oldMeans[state][i];
        const double excess = mean - std::clamp(mean, -1.0, 1.0);
        tile.gradient(i)[s] =
            static_cast<float>(perState * (moved - wanted + multipliers.mean * moved + excess) /
                               (deviation * deviation));
        gradient.divergence.mean += perState * 0.5 * moved * moved / (deviation * deviation);
      }
    }
  };
  policy.mean.backward(observations, loss, gradient.mean);

  gradient.logDeviation.resize(size);
  for (int i = 0; i < size; ++i) {
    const double ratio = std::exp(2 * (old.logDeviation[i] - policy.logDeviation[i]));
    gradient.logDeviation[i] =
        static_cast<float>(1 - spread[i] * ratio + multipliers.deviation * (1 - ratio));
  }
}

Mpo::Mpo(const Task& task, const MpoSettings& settings, const TrainingOptions& options)
    : settings_(settings),
      start_(actorAndCritic(task, settings, options)),
      policy_{start_.policy.network,
              start_.logDeviation.empty()
                  ? std::vector(task.actionSpace().size,
                                static_cast<float>(std::log(settings.exploration)))
                  : start_.logDeviation},
      old_(policy_),
      q_(start_.critic.value(), options.continueFrom != nullptr, task, settings),
      meanAdam_(policy_.mean.parameters().size()),
      deviationAdam_(policy_.logDeviation.size()),
      exploration_(options.seed, Purpose::Exploration),
      sampling_(options.seed, Purpose::ActionSamples) {
  drawNoise(settings_.targetSamples, targetNoise_);
}

void Mpo::explore(const Rows<float>& observations, double /*progress*/, Rows<float>& actions) {
  policy_.mean.forward(observations, actions);
  for (int row = 0; row < actions.count(); ++row) {
    for (int i = 0; i < actions.width(); ++i) {
      const double noise = std::exp(policy_.logDeviation[i]) * exploration_.normal();
      actions[row][i] = static_cast<float>(std::clamp(actions[row][i] + noise, -1.0, 1.0));
    }
  }
}

/// In mirrored pairs, whose mean is exactly zero.
void Mpo::drawNoise(int rows, Rows<float>& noise) {
  noise.resize(rows, static_cast<int>(policy_.logDeviation.size()));
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < noise.width(); ++i) {
      noise[row][i] = row % 2 == 1 ? -noise[row - 1][i] : static_cast<float>(sampling_.normal());
    }
  }
}

/// Q(s, mean + deviation * noise), with one row of samples for each state. The rows of `noise` are
/// used in turn, and again from the first if they run out.
void Mpo::valueSamples(const Mlp& critic, const Rows<float>& observations, const Rows<float>& means,
                       const std::vector<float>& logDeviation, const Rows<float>& noise,
                       int samples) {
  std::array<float, kMaxJoints> deviation{};
  for (int i = 0; i < means.width(); ++i) deviation[i] = std::exp(logDeviation[i]);
  inputs_.resize(observations.count() * samples, observations.width() + means.width());
  float* next = inputs_.data();
  for (int state = 0, drawn = 0; state < observations.count(); ++state) {
    if (drawn == noise.count()) drawn = 0;
    for (int n = 0; n < samples; ++n, ++drawn) {
      for (const float value : observations[state]) *next++ = value;
      for (int i = 0; i < means.width(); ++i) {
        *next++ = std::clamp(means[state][i] + deviation[i] * noise[drawn][i], -1.0F, 1.0F);
      }
    }
  }
  critic.forward(inputs_, sampleValues_);
  sampleValues_.resize(observations.count(), samples);
}

/// V(s') = mean over a' ~ policy of Q_target(s', a') - tau KL(policy || old policy)
///
/// Every model's successor gets the same noise. With noise of its own, a minimum over the models
/// would pick the unluckiest draw, not the worst model.
void Mpo::value(const Rows<float>& observations, std::vector<double>& values) {
  const int samples = settings_.targetSamples;
  policy_.mean.forward(observations, means_);
  valueSamples(q_.target(), observations, means_, policy_.logDeviation, targetNoise_, samples);
  values.resize(observations.count());
  for (int row = 0; row < observations.count(); ++row) {
    const std::span<const float> sampled = sampleValues_[row];
    values[row] = q_.unit() * std::accumulate(sampled.begin(), sampled.end(), 0.0) / samples;
  }
  if (settings_.entropyWeight == 0) return;
  Rows<float> oldMeans;
  old_.mean.forward(observations, oldMeans);
  const double ofDeviation = deviationPart(policy_, old_);
  for (int row = 0; row < observations.count(); ++row) {
    double kl = ofDeviation;
    for (int i = 0; i < means_.width(); ++i)
      kl += meanPart(means_[row][i], oldMeans[row][i], old_.logDeviation[i]);
    values[row] -= settings_.entropyWeight * kl;
  }
}

void Mpo::learn(const Batch& batch, double learningRate) {
  sideBySide(batch.observations, batch.actions, inputs_);
  q_.fit(inputs_, {}, batch.targets, learningRate);
  improvePolicy(batch.observations, learningRate);
  if (++updates_ % settings_.period == 0) acceptPolicy(batch.observations);
  drawNoise(settings_.targetSamples, targetNoise_);
}

void Mpo::improvePolicy(const Rows<float>& observations, double learningRate) {
  // E-step: sample actions from the old policy, and weigh them by their values.
  old_.mean.forward(observations, actions_.oldMeans);
  drawNoise(observations.count() * settings_.samples, actions_.noise);
  valueSamples(q_.online(), observations, actions_.oldMeans, old_.logDeviation, actions_.noise,
               settings_.samples);
  actions_.weights = sampleValues_;
  temperature_ = weighActions(actions_.weights, settings_.weightKl, temperature_);

  // M-step: fit the policy to the weighted actions, near the old one.
  mpoGradient(old_, policy_, observations, actions_, multipliers_, gradient_);
  meanAdam_.step(policy_.mean.parameters(), gradient_.mean, learningRate, kMaxReplayGradientNorm);
  deviationAdam_.step(policy_.logDeviation, gradient_.logDeviation, learningRate,
                      kMaxReplayGradientNorm);
  for (float& value : policy_.logDeviation) value = std::max(value, kLeastExploration);
  ascend(multipliers_.mean, gradient_.divergence.mean, settings_.meanKl);
  ascend(multipliers_.deviation, gradient_.divergence.deviation, settings_.deviationKl);
}

/// The multipliers hold the bounds only on average, so a policy past one backs up before it
/// becomes the old policy.
void Mpo::acceptPolicy(const Rows<float>& observations) {
  constexpr float kBack = 0.2F;
  for (int round = 0; round < 200; ++round) {
    const MeanAndDeviation moved = divergence(old_, policy_, observations);
    if (moved.mean > settings_.meanKl) {
      policy_.mean.moveTowards(old_.mean, kBack);
    } else if (moved.deviation > settings_.deviationKl) {
      for (size_t i = 0; i < old_.logDeviation.size(); ++i) {
        policy_.logDeviation[i] = std::lerp(policy_.logDeviation[i], old_.logDeviation[i], kBack);
      }
    } else {
      break;
    }
  }
  old_ = policy_;
}

Training Mpo::current() const {
  Training training = {start_.policy, old_.logDeviation, q_.inTaskUnits()};
  training.policy.network = old_.mean;
  return training;
}

}  // namespace ballast
