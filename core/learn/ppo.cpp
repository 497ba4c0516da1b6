#include "core/learn/ppo.h"

#include <Eigen/Core>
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
  Training training = {.policy = untrainedPolicy(task, settings.hidden, Activation::Tanh, random)};
  training.critic = randomNetwork(training.policy.network.sizes().front(), settings.hidden, 1,
                                  Activation::Tanh, 1, random);
  if (!space.discrete) {
    training.logDeviation.assign(space.size, static_cast<float>(std::log(settings.exploration)));
  }
  return training;
}

/// Some of the episodes that run side by side. It shares nothing but the networks with the others,
/// so each can have a core.
class Collector {
 public:
  Collector(const Task& task, const RobustnessSettings& robustness,
            RobustRollout::Settings settings, const Training& training, const double& valueScale)
      : training_(training),
        valueScale_(valueScale),
        episodes_(settings.episodes),
        rollout_(task, robustness, settings,
                 [this](const Rows<float>& seen, std::vector<double>& values) {
                   evaluate(seen, values);
                 }),
        exploration_(settings.seed, Purpose::Exploration, settings.part) {}

  /// Runs the current policy, with exploration, and fills `count` samples from `first` on. Their
  /// advantages and value targets are still in the task's units.
  void collect(const PpoSettings& settings, int first, int count, Samples& samples,
               const std::stop_token& stop) {
    const MlpPolicy& policy = training_.policy;
    actions_.resize(episodes_, policy.space.width());
    steps_.clear();
    rollout_.revalue();
    for (int next = first; next < first + count; next += episodes_) {
      throwIfStopped(stop);
      policy.scaling.apply(rollout_.observations(), scaled_);
      policy.network.forward(scaled_, outputs_);
      samples.observations.setRows(next, scaled_);
      for (int row = 0; row < episodes_; ++row) {
        samples.logProbabilities[next + row] =
            sampleAction(outputs_[row], training_.logDeviation, exploration_, actions_[row]);
        samples.actions.setColumn(0, next + row, actions_[row]);
      }
      policy.squash(actions_);
      const auto latest = rollout_.step(actions_);
      steps_.insert(steps_.end(), latest.begin(), latest.end());
    }
    const std::vector<double> advantages =
        advantagesOf(steps_, episodes_, settings.gamma, settings.lambda);
    for (int i = 0; i < count; ++i) {
      samples.advantages[first + i] = static_cast<float>(advantages[i]);
      samples.valueTargets[first + i] = static_cast<float>(steps_[i].value + advantages[i]);
    }
  }

  RobustRollout& rollout() { return rollout_; }

 private:
  void evaluate(const Rows<float>& observations, std::vector<double>& values) {
    training_.policy.scaling.apply(observations, scaled_);
    training_.critic.value().forward(scaled_, outputs_);
    values.resize(observations.count());
    for (int row = 0; row < outputs_.count(); ++row) values[row] = valueScale_ * outputs_[row][0];
  }

  const Training& training_;
  const double& valueScale_;
  int episodes_;
  RobustRollout rollout_;
  Random exploration_;
  std::vector<RobustRollout::Step> steps_;
  Rows<float> scaled_;
  Rows<float> outputs_;
  Rows<float> actions_;
};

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
        shuffling_(options.seed, Purpose::Minibatches),
        order_(settings.steps) {
    const int episodes = parallelEpisodes(settings.steps);
    const uint32_t parts = episodes % 2 == 0 ? 2 : 1;
    const double pessimism =
        robustness.pessimism.value_or(settings.defaultPessimism(robustness.kind));
    for (uint32_t part = 0; part < parts; ++part) {
      const RobustRollout::Settings own = {episodes / static_cast<int>(parts), settings.gamma,
                                           pessimism, options.seed, part};
      collectors_.push_back(
          std::make_unique<Collector>(task, robustness, own, training_, valueScale_));
    }
    samples_.resize(settings.steps, actor_.sizes().front(), training_.policy.space.width());
    std::iota(order_.begin(), order_.end(), 0);
    shuffling_.shuffle(order_);
  }

  Training train() && {
    CurveRecorder curve(options_, training_);
    for (int iteration = 0; iteration < settings_.iterations; ++iteration) {
      const std::vector<double> scores = collect();
      normalize();
      const double left = 1 - static_cast<double>(iteration) / settings_.iterations;
      update(settings_.learningRate * (settings_.anneal ? left : 1));

      curve.add(settings_.steps, scores);
    }
    critic_.scaleOutputs(static_cast<float>(valueScale_));
    return std::move(training_);
  }

 private:
  /// Returns the scores of the episodes that ended.
  std::vector<double> collect() {
    const int parts = static_cast<int>(collectors_.size());
    const int each = settings_.steps / parts;
    parallelFor(parts, [&](int part) {
      collectors_[part]->collect(settings_, part * each, each, samples_, options_.stop);
    });
    std::vector<double> scores;
    for (const auto& collector : collectors_) collector->rollout().takeScores(scores);
    return scores;
  }

  void normalize() {
    Eigen::Map<Eigen::ArrayXf> advantages(samples_.advantages.data(), settings_.steps);
    Eigen::Map<Eigen::ArrayXf> targets(samples_.valueTargets.data(), settings_.steps);
    advantages -= advantages.mean();
    advantages /= std::sqrt(advantages.square().mean()) + 1e-8F;
    rescaleCritic(std::sqrt(targets.square().mean()));
    targets /= static_cast<float>(valueScale_);
  }

  /// The critic learns values in units of their typical size, so that one learning rate suits all
  /// tasks. Its last layer is rescaled to keep its predictions (van Hasselt et al. 2016).
  void rescaleCritic(double typicalValue) {
    const double scale = std::max(valueScale_, typicalValue);
    critic_.scaleOutputs(static_cast<float>(valueScale_ / scale));
    valueScale_ = scale;
  }

  void update(double learningRate) {
    // Equal parts, so that no last minibatch is a noisy handful.
    const size_t parts = (settings_.steps + settings_.minibatch - 1) / settings_.minibatch;
    const auto gather = [&](size_t part, Samples::Network network, Samples& minibatch) {
      throwIfStopped(options_.stop);
      const size_t first = order_.size() * part / parts;
      const size_t end = order_.size() * (part + 1) / parts;
      minibatch.gather(samples_, std::span(order_).subspan(first, end - first), network);
    };
    bool actorLearns = true;
    const auto actorPass = [&] {
      for (size_t part = 0; part < parts && actorLearns; ++part) {
        gather(part, Samples::Network::Actor, actorBatch_);
        actorLearns = improveActor(learningRate);
      }
    };
    const auto criticPass = [&] {
      for (size_t part = 0; part < parts; ++part) {
        gather(part, Samples::Network::Critic, criticBatch_);
        squaredErrorGradient(critic_, criticBatch_.observations, {}, criticBatch_.valueTargets,
                             criticGradient_);
        criticAdam_.step(critic_.parameters(), criticGradient_, learningRate, kMaxGradientNorm);
      }
      // The critic has less to do than the actor, so it prepares the next pass.
      nextOrder_ = order_;
      shuffling_.shuffle(nextOrder_);
    };
    for (int pass = 0; pass < settings_.passes; ++pass) {
      // The two networks share nothing once the advantages are known, so an idle core can take one.
      parallelFor(2, [&](int network) { network == 0 ? actorPass() : criticPass(); });
      std::swap(order_, nextOrder_);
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
  std::vector<std::unique_ptr<Collector>> collectors_;
  Random shuffling_;
  std::vector<int> order_;
  std::vector<int> nextOrder_;
  Samples samples_;
  Samples actorBatch_;
  Samples criticBatch_;
  ActorGradient actorGradient_;
  AlignedFloats criticGradient_;
};

}  // namespace

Training trainPpo(const Task& task, const PpoSettings& settings,
                  const RobustnessSettings& robustness, const TrainingOptions& options) {
  return Ppo(task, settings, robustness, options).train();
}

}  // namespace ballast
