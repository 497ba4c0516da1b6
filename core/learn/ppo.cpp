#include "core/learn/ppo.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/learn/advantage.h"
#include "core/learn/ppo_loss.h"
#include "core/nn/adam.h"

namespace ballast {
namespace {

constexpr double kMaxGradientNorm = 0.5;
constexpr float kLeastLogDeviation = -5;
constexpr float kMostLogDeviation = 2;

/// How many episodes run side by side: as many as 48, while each gets a whole number of steps.
int parallelEpisodes(int steps) {
  constexpr int kShortestRun = 32;  // shorter runs would cut the advantages' sums off early
  int episodes = std::clamp(steps / kShortestRun, 1, 48);
  while (steps % episodes != 0) --episodes;
  return episodes;
}

Training untrained(const Task& task, const PpoSettings& settings, uint32_t seed) {
  Random random(seed, Purpose::Weights);
  const ActionSpace space = task.actionSpace();
  const int inputs = static_cast<int>(task.spec().observations.size());
  const auto network = [&](int outputs, float outputGain) {
    return randomNetwork(inputs, settings.hidden, outputs, Activation::Tanh, outputGain, random);
  };
  // The actor's small last layer makes all actions about equally likely at first.
  Training training = {.policy = MlpPolicy::forTask(task, network(space.size, 0.01F))};
  training.critic = network(1, 1);
  if (!space.discrete) {
    training.logDeviation.assign(space.size, static_cast<float>(std::log(settings.exploration)));
  }
  return training;
}

class Ppo {
 public:
  Ppo(const Task& task, const PpoSettings& settings, const RobustnessSettings& robustness,
      const TrainingOptions& options)
      : settings_(settings),
        options_(options),
        training_(options.continueFrom != nullptr ? *options.continueFrom
                                                  : untrained(task, settings, options.seed)),
        actor_(training_.policy.network),
        critic_(training_.critic.value()),
        actorAdam_(actor_.parameters().size()),
        deviationAdam_(training_.logDeviation.size()),
        criticAdam_(critic_.parameters().size()),
        episodes_(parallelEpisodes(settings.steps)),
        rollout_(task, robustness,
                 {episodes_, settings.gamma,
                  robustness.pessimism.value_or(settings.defaultPessimism(robustness.kind)),
                  options.seed},
                 [this](const Rows<float>& seen, std::vector<double>& values) {
                   evaluate(seen, values);
                 }),
        exploration_(options.seed, Purpose::Exploration),
        shuffling_(options.seed, Purpose::Minibatches) {}

  Training train() && {
    CurveRecorder curve(options_, training_);
    for (int iteration = 0; iteration < settings_.iterations; ++iteration) {
      collect();
      estimateAdvantages();
      const double left = 1 - static_cast<double>(iteration) / settings_.iterations;
      update(settings_.learningRate * (settings_.anneal ? left : 1));

      curve.add(settings_.steps, rollout_.takeMeanScore());
    }
    critic_.scaleOutputs(static_cast<float>(valueScale_));
    return std::move(training_);
  }

 private:
  void evaluate(const Rows<float>& observations, std::vector<double>& values) {
    training_.policy.scaling.apply(observations, scaled_);
    critic_.forward(scaled_, outputs_);
    values.resize(observations.count());
    for (int row = 0; row < outputs_.count(); ++row) values[row] = valueScale_ * outputs_[row][0];
  }

  /// Runs the current policy, with exploration, for one iteration's steps.
  void collect() {
    const int width = training_.policy.space.width();
    samples_.resize(settings_.steps, actor_.sizes().front(), width);
    actions_.resize(episodes_, width);
    steps_.clear();
    rollout_.revalue();
    for (int first = 0; first < settings_.steps; first += episodes_) {
      throwIfStopped(options_.stop);
      training_.policy.scaling.apply(rollout_.observations(), scaled_);
      actor_.forward(scaled_, outputs_);
      for (int row = 0; row < episodes_; ++row) {
        samples_.logProbabilities[first + row] =
            sampleAction(outputs_[row], training_.logDeviation, exploration_, actions_[row]);
      }
      samples_.observations.setRows(first, scaled_);
      samples_.actions.setRows(first, actions_);
      training_.policy.squash(actions_);
      const auto latest = rollout_.step(actions_);
      steps_.insert(steps_.end(), latest.begin(), latest.end());
    }
  }

  void estimateAdvantages() {
    const std::vector<double> advantages =
        advantagesOf(steps_, episodes_, settings_.gamma, settings_.lambda);
    const auto count = static_cast<double>(advantages.size());
    const double mean = std::accumulate(advantages.begin(), advantages.end(), 0.0) / count;
    double variance = 0;
    double meanSquareTarget = 0;
    for (size_t i = 0; i < advantages.size(); ++i) {
      variance += (advantages[i] - mean) * (advantages[i] - mean) / count;
      meanSquareTarget += std::pow(steps_[i].value + advantages[i], 2) / count;
    }
    rescaleCritic(std::sqrt(meanSquareTarget));
    const double deviation = std::sqrt(variance) + 1e-8;
    for (size_t i = 0; i < advantages.size(); ++i) {
      samples_.advantages[i] = static_cast<float>((advantages[i] - mean) / deviation);
      samples_.valueTargets[i] =
          static_cast<float>((steps_[i].value + advantages[i]) / valueScale_);
    }
  }

  /// The critic learns values in units of their typical size, so that one learning rate suits all
  /// tasks. Its last layer is rescaled to keep its predictions (van Hasselt et al. 2016).
  void rescaleCritic(double typicalValue) {
    const double scale = std::max(valueScale_, typicalValue);
    critic_.scaleOutputs(static_cast<float>(valueScale_ / scale));
    valueScale_ = scale;
  }

  void update(double learningRate) {
    std::vector<int> order(settings_.steps);
    std::iota(order.begin(), order.end(), 0);
    // Equal parts, so that no last minibatch is a noisy handful.
    const size_t parts = (settings_.steps + settings_.minibatch - 1) / settings_.minibatch;
    const auto gather = [&](size_t part, Samples& minibatch) {
      throwIfStopped(options_.stop);
      const size_t first = order.size() * part / parts;
      const size_t end = order.size() * (part + 1) / parts;
      minibatch.gather(samples_, std::span(order).subspan(first, end - first));
    };
    bool actorLearns = true;
    const auto actorPass = [&] {
      for (size_t part = 0; part < parts && actorLearns; ++part) {
        gather(part, actorBatch_);
        actorLearns = improveActor(learningRate);
      }
    };
    const auto criticPass = [&] {
      for (size_t part = 0; part < parts; ++part) {
        gather(part, criticBatch_);
        squaredErrorGradient(critic_, criticBatch_.observations, {}, criticBatch_.valueTargets,
                             criticGradient_);
        criticAdam_.step(critic_.parameters(), criticGradient_, learningRate, kMaxGradientNorm);
      }
    };
    for (int pass = 0; pass < settings_.passes; ++pass) {
      shuffling_.shuffle(order);
      // The two networks share nothing once the advantages are known, so an idle core can take one.
      parallelFor(2, [&](int network) { network == 0 ? actorPass() : criticPass(); });
    }
  }

  /// Returns false, and changes nothing, once the policy is too far from the one that collected.
  bool improveActor(double learningRate) {
    ActorGradient& gradient = actorGradient_;
    actorGradient(actor_, training_.logDeviation, actorBatch_, settings_, gradient);
    if (settings_.targetKl > 0 && gradient.divergence > 1.5 * settings_.targetKl) return false;
    actorAdam_.step(actor_.parameters(), gradient.network, learningRate, kMaxGradientNorm);
    deviationAdam_.step(training_.logDeviation, gradient.logDeviation, learningRate,
                        kMaxGradientNorm);
    for (float& value : training_.logDeviation) {
      value = std::clamp(value, kLeastLogDeviation, kMostLogDeviation);
    }
    return true;
  }

  const PpoSettings& settings_;
  const TrainingOptions& options_;
  Training training_;
  Mlp& actor_;
  Mlp& critic_;
  double valueScale_ = 1;
  Adam actorAdam_;
  Adam deviationAdam_;
  Adam criticAdam_;
  int episodes_;
  RobustRollout rollout_;
  Random exploration_;
  Random shuffling_;

  std::vector<RobustRollout::Step> steps_;
  Samples samples_;
  Samples actorBatch_;
  Samples criticBatch_;
  ActorGradient actorGradient_;
  AlignedFloats criticGradient_;
  Rows<float> scaled_;
  Rows<float> outputs_;
  Rows<float> actions_;
};

}  // namespace

Training trainPpo(const Task& task, const PpoSettings& settings,
                  const RobustnessSettings& robustness, const TrainingOptions& options) {
  return Ppo(task, settings, robustness, options).train();
}

}  // namespace ballast
