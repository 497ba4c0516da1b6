#include "core/learn/dqn.h"

namespace ballast {
namespace {

MlpPolicy untrained(const Task& task, const DqnSettings& settings, uint32_t seed) {
  Random random(seed, Purpose::Weights);
  return untrainedPolicy(task, settings.hidden, settings.activation, random);
}

}  // namespace

Dqn::Dqn(const Task& task, const DqnSettings& settings, const TrainingOptions& options)
    : settings_(settings),
      continues_(options.continueFrom != nullptr),
      start_(continues_ ? options.continueFrom->policy : untrained(task, settings, options.seed)),
      q_(start_.network, continues_, task, settings),
      exploration_(options.seed, Purpose::Exploration) {}

/// Epsilon-greedy. A policy that has learned already skips the random start.
void Dqn::explore(const Rows<float>& observations, double progress, Rows<float>& actions) {
  const double fallen = continues_ ? 1 : std::min(1.0, progress / settings_.explorationShare);
  const double epsilon = std::lerp(1, settings_.exploration, fallen);
  q_.online().forward(observations, outputs_);
  actions.resize(observations.count(), 1);
  for (int row = 0; row < actions.count(); ++row) {
    const auto best = std::ranges::max_element(outputs_[row]) - outputs_[row].begin();
    const bool atRandom = exploration_.uniform() < epsilon;
    actions[row][0] = static_cast<float>(atRandom ? exploration_.below(outputs_.width()) : best);
  }
}

/// V(s') = max over a' of Q_target(s', a')
void Dqn::value(const Rows<float>& observations, std::vector<double>& values) {
  q_.target().forward(observations, outputs_);
  values.resize(observations.count());
  for (int row = 0; row < outputs_.count(); ++row)
    values[row] = q_.unit() * std::ranges::max(outputs_[row]);
}

/// Descends (target - Q(s, a))^2.
void Dqn::learn(const Batch& batch, double learningRate) {
  q_.fit(batch.observations, batch.actions.all(), batch.targets, learningRate);
}

Training Dqn::current() const {
  Training training = {.policy = start_, .actsByValue = true};
  training.policy.network = q_.inTaskUnits();
  return training;
}

}  // namespace ballast
