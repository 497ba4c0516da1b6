#include "core/learn/learner.h"

#include <numeric>

#include "core/learn/ddpg.h"
#include "core/learn/dqn.h"
#include "core/learn/mpo.h"
#include "core/learn/ppo.h"

namespace ballast {

Training train(const Task& task, const LearnerSettings& settings,
               const RobustnessSettings& robustness, const TrainingOptions& options) {
  const auto replaying = [&](ReplayLearner&& learner) {
    return trainByReplay(learner, task, *settings.replay(), robustness, options);
  };
  switch (settings.kind) {
    case Learner::Dqn: return replaying(Dqn(task, settings.dqn, options));
    case Learner::Ddpg: return replaying(Ddpg(task, settings.ddpg, options));
    case Learner::Mpo: return replaying(Mpo(task, settings.mpo, options));
    case Learner::Ppo: break;
  }
  return trainPpo(task, settings.ppo, robustness, options);
}

Mlp randomNetwork(int inputs, const std::vector<int>& hidden, int outputs, Activation activation,
                  float outputGain, Random& random) {
  std::vector<int> sizes = {inputs};
  sizes.insert(sizes.end(), hidden.begin(), hidden.end());
  sizes.push_back(outputs);
  Mlp network(sizes, activation);
  network.initialize(random, outputGain);
  return network;
}

MlpPolicy untrainedPolicy(const Task& task, const std::vector<int>& hidden, Activation activation,
                          Random& random) {
  const int observations = static_cast<int>(task.spec().observations.size());
  return MlpPolicy::forTask(task, randomNetwork(observations, hidden, task.actionSpace().size,
                                                activation, 0.01F, random));
}

void squaredErrorGradient(const Mlp& network, const Rows<float>& inputs,
                          std::span<const float> chosen, std::span<const float> targets,
                          AlignedFloats& gradient) {
  const float perSample = 1 / static_cast<float>(inputs.count());
  const auto loss = [&](const Tile& tile) {
    const float* wanted = &targets[tile.first];
    if (chosen.empty()) {
      for (int s = 0; s < tile.count; ++s)
        tile.gradient(0)[s] = perSample * (tile.output(0)[s] - wanted[s]);
      return;
    }
    std::fill_n(tile.outputGradient, kTileSamples * network.sizes().back(), 0.0F);
    for (int s = 0; s < tile.count; ++s) {
      const int output = static_cast<int>(chosen[tile.first + s]);
      tile.gradient(output)[s] = perSample * (tile.output(output)[s] - wanted[s]);
    }
  };
  network.backward(inputs, loss, gradient);
}

CurveRecorder::CurveRecorder(const TrainingOptions& options, Training& training)
    : options_(options), training_(training) {
  training_.curve.clear();
  if (options_.onIteration) options_.onIteration(training_);
}

void CurveRecorder::add(int steps, const std::vector<double>& scores) {
  const double sum = std::accumulate(scores.begin(), scores.end(), 0.0);
  const CurvePoint last = training_.curve.empty() ? CurvePoint{} : training_.curve.back();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  training_.curve.push_back(
      {last.steps + steps, elapsed.count(),
       scores.empty() ? last.score : sum / static_cast<double>(scores.size())});
  if (options_.onIteration) options_.onIteration(training_);
}

}  // namespace ballast
