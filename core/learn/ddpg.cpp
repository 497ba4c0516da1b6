#include "core/learn/ddpg.h"

#include <Eigen/Core>

namespace ballast {
namespace {

void actionsOf(const Mlp& actor, const Rows<float>& observations, Rows<float>& actions) {
  actor.forward(observations, actions);
  Eigen::Map<Eigen::ArrayXf> all(actions.data(), std::ssize(actions.all()));
  all = all.tanh();
}

}  // namespace

void ddpgActorGradient(const Mlp& actor, const Mlp& critic, const Rows<float>& observations,
                       AlignedFloats& gradient) {
  thread_local Rows<float> actions;
  thread_local Rows<float> inputs;
  thread_local Rows<float> slopes;
  actionsOf(actor, observations, actions);
  sideBySide(observations, actions, inputs);
  critic.inputGradient(inputs, slopes);

  const float perSample = 1 / static_cast<float>(observations.count());
  const auto loss = [&](const Tile& tile) {
    for (int i = 0; i < actions.width(); ++i) {
      for (int s = 0; s < tile.count; ++s) {
        const int row = tile.first + s;

        // The chain rule: dQ/dx = dQ/da (1 - a^2).
        const float gain =
            slopes[row][observations.width() + i] * (1 - actions[row][i] * actions[row][i]);
        tile.gradient(i)[s] = perSample * (kSaturationCost * tile.output(i)[s] - gain);
      }
    }
  };
  actor.backward(observations, loss, gradient);
}

Ddpg::Ddpg(const Task& task, const DdpgSettings& settings, const TrainingOptions& options)
    : settings_(settings),
      training_(actorAndCritic(task, settings, options)),
      actor_(training_.policy.network),
      targetActor_(actor_),
      q_(training_.critic.value(), options.continueFrom != nullptr, task, settings),
      adam_(actor_.parameters().size()),
      exploration_(options.seed, Purpose::Exploration),
      warmsUp_(options.continueFrom == nullptr) {
  training_.policy.squashes = true;
}

/// The actor's action with Gaussian noise; and before the first update, any action.
void Ddpg::explore(const Rows<float>& observations, double /*progress*/, Rows<float>& actions) {
  actionsOf(actor_, observations, actions);
  for (float& action : actions.all()) {
    const double tried = warmsUp_ ? exploration_.uniform(-1, 1)
                                  : action + settings_.exploration * exploration_.normal();
    action = static_cast<float>(std::clamp(tried, -1.0, 1.0));
  }
}

/// V(s') = Q_target(s', actor_target(s'))
void Ddpg::value(const Rows<float>& observations, std::vector<double>& values) {
  actionsOf(targetActor_, observations, actions_);
  sideBySide(observations, actions_, inputs_);
  q_.target().forward(inputs_, outputs_);
  values.resize(observations.count());
  for (int row = 0; row < outputs_.count(); ++row) values[row] = q_.unit() * outputs_[row][0];
}

/// The critic descends (target - Q(s, a))^2, and the actor ascends Q(s, actor(s)).
void Ddpg::learn(const Batch& batch, double learningRate) {
  warmsUp_ = false;
  sideBySide(batch.observations, batch.actions, inputs_);
  q_.fit(inputs_, {}, batch.targets, learningRate);
  ddpgActorGradient(actor_, q_.online(), batch.observations, gradient_);
  adam_.step(actor_.parameters(), gradient_, learningRate, kMaxReplayGradientNorm);
  targetActor_.moveTowards(actor_, static_cast<float>(settings_.targetRate));
}

Training Ddpg::current() const { return {.policy = training_.policy, .critic = q_.inTaskUnits()}; }

}  // namespace ballast
