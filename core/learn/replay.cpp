#include "core/learn/replay.h"

#include "core/base/parallel.h"
#include "core/learn/validation.h"
#include "core/rollout/robust_rollout.h"

namespace ballast {
namespace {

/// How many episodes run side by side: as many as 8, while each gets a whole number of steps.
int episodesPerRound(int steps) {
  int episodes = 8;
  while (steps % episodes != 0) --episodes;
  return episodes;
}

}  // namespace

Training trainByReplay(ReplayLearner& learner, const Task& task, const ReplaySettings& settings,
                       const RobustnessSettings& robustness, const TrainingOptions& options) {
  Training latest = learner.current();
  const Scaling scaling = latest.policy.scaling;
  Rows<float> scaledSuccessors;
  const ValueFunction value = [&](const Rows<float>& seen, std::vector<double>& values) {
    scaling.apply(seen, scaledSuccessors);
    learner.value(scaledSuccessors, values);
  };
  const int episodes = episodesPerRound(settings.steps);
  RobustRollout rollout(
      task, robustness,
      {episodes, settings.gamma, robustness.pessimism.value_or(ReplaySettings::kDefaultPessimism),
       options.seed},
      value);
  const Validation validation(task, robustness, options.seed);
  ReplayBuffer buffer(settings.capacity());
  Random replay(options.seed, Purpose::Minibatches);

  CurveRecorder curve(options, latest);
  Training best = latest;
  double bestScore = -std::numeric_limits<double>::infinity();
  Rows<float> scaled;
  Rows<float> actions;
  Batch batch;
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    const double left = 1 - static_cast<double>(iteration) / settings.iterations;
    const double learningRate = settings.learningRate * (settings.anneal ? left : 1);
    for (int64_t steps = episodes, updates = 0; steps <= settings.steps; steps += episodes) {
      throwIfStopped(options.stop);
      const double done = iteration + static_cast<double>(steps) / settings.steps;
      scaling.apply(rollout.observations(), scaled);
      learner.explore(scaled, done / settings.iterations, actions);
      buffer.add(scaled, actions, rollout.advance(actions));
      // The first iteration collects before it learns, so that no few steps are learned by heart.
      if (iteration == 0 && steps < settings.steps) continue;
      for (; updates < settings.updates * steps / settings.steps; ++updates) {
        throwIfStopped(options.stop);
        buffer.sample(settings.batch, replay, batch);
        rollout.backup().targets(batch.successors, batch.targets);
        learner.learn(batch, learningRate);
      }
    }
    Training now = learner.current();
    if (const double score = validation.score(now.policy, options.stop); score >= bestScore) {
      bestScore = score;
      best = now;
    }
    now.curve = std::move(latest.curve);
    latest = std::move(now);
    std::vector<double> scores;
    rollout.takeScores(scores);
    curve.add(settings.steps, scores);
  }
  best.curve = std::move(latest.curve);
  return best;
}

}  // namespace ballast
