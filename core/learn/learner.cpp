#include "core/learn/learner.h"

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

void squaredErrorGradient(const Mlp& network, const Rows<float>& inputs,
                          std::span<const float> chosen, std::span<const float> targets,
                          AlignedFloats& gradient) {
  const float perSample = 1 / static_cast<float>(inputs.count());
  const auto loss = [&](const Tile& tile) {
    std::fill_n(tile.outputGradient, tile.count * network.sizes().back(), 0.0F);
    for (int s = 0; s < tile.count; ++s) {
      const int output = chosen.empty() ? 0 : static_cast<int>(chosen[tile.first + s]);
      const int at = output * tile.count + s;
      tile.outputGradient[at] = perSample * (tile.outputs[at] - targets[tile.first + s]);
    }
  };
  network.backward(inputs, loss, gradient);
}

CurveRecorder::CurveRecorder(const TrainingOptions& options, Training& training)
    : options_(options), training_(training) {
  training_.curve.clear();
  if (options_.onIteration) options_.onIteration(training_);
}

void CurveRecorder::add(int steps, std::optional<double> score) {
  const CurvePoint last = training_.curve.empty() ? CurvePoint{} : training_.curve.back();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  training_.curve.push_back({last.steps + steps, elapsed.count(), score ? score : last.score});
  if (options_.onIteration) options_.onIteration(training_);
}

}  // namespace ballast
