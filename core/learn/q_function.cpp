#include "core/learn/q_function.h"

namespace ballast {
namespace {

/// A tenth of what the largest usual reward adds up to, as far as the agent looks ahead.
double valueUnit(const TaskSpec& spec, double gamma) {
  const double largestReturn = std::max({std::abs(spec.floor), std::abs(spec.reference), 1e-6});
  return 0.1 * largestReturn / spec.horizons(gamma);
}

Mlp scaledBy(Mlp network, double factor) {
  network.scaleOutputs(static_cast<float>(factor));
  return network;
}

}  // namespace

QFunction::QFunction(Mlp network, bool trained, const Task& task, const ReplaySettings& settings)
    : settings_(settings),
      unit_(valueUnit(task.rules().spec(), settings.gamma)),
      online_(scaledBy(std::move(network), trained ? 1 / unit_ : 1)),
      target_(online_),
      adam_(online_.parameters().size()) {}

Mlp QFunction::inTaskUnits() const { return scaledBy(online_, unit_); }

void QFunction::fit(const Rows<float>& inputs, std::span<const float> chosen,
                    std::span<const double> targets, double learningRate) {
  scaledTargets_.resize(targets.size());
  for (size_t i = 0; i < targets.size(); ++i)
    scaledTargets_[i] = static_cast<float>(targets[i] / unit_);
  squaredErrorGradient(online_, inputs, chosen, scaledTargets_, gradient_);
  adam_.step(online_.parameters(), gradient_, learningRate, kMaxReplayGradientNorm);
  target_.moveTowards(online_, static_cast<float>(settings_.targetRate));
}

Training actorAndCritic(const Task& task, const ReplaySettings& settings,
                        const TrainingOptions& options) {
  if (options.continueFrom != nullptr) return *options.continueFrom;
  Random random(options.seed, Purpose::Weights);
  Training training = {.policy =
                           untrainedPolicy(task, settings.hidden, settings.activation, random)};
  const int inputs = training.policy.network.sizes().front() + task.actionSpace().size;
  training.critic = randomNetwork(inputs, settings.hidden, 1, settings.activation, 0.01F, random);
  return training;
}

}  // namespace ballast
