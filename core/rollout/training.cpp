#include "core/rollout/training.h"

#include "core/base/error.h"

namespace ballast {

std::vector<Option> options(Learner /*tag*/) {
  return {{"ppo", "PPO", "Proximal policy optimisation."}};
}

PpoSettings PpoSettings::forTask(const Task& task) {
  const TrainingHints& hints = task.spec().training;
  return {.iterations = hints.iterations, .learningRate = hints.learningRate, .gamma = hints.gamma};
}

Fields fields(PpoSettings& ppo) {
  return {
      {"iterations",
       "Iterations",
       &ppo.iterations,
       {1, 1e6},
       "",
       "Rounds of collecting steps and then learning from them."},
      {"steps", "Steps", &ppo.steps, {2, 2e6}, "", "Steps collected in each iteration."},
      {"minibatch", "Minibatch", &ppo.minibatch, {1, 2e6}, "", "Steps in one gradient step."},
      {"passes", "Passes", &ppo.passes, {1, 1000}, "", "How often each collected step is used."},
      {"learning_rate", "Learning rate", &ppo.learningRate, {1e-8, 1}, "", "Adam's step size."},
      {"anneal",
       "Anneal the rate",
       &ppo.anneal,
       {},
       "",
       "Lower the learning rate evenly to zero over the training."},
      {"gamma", "Discount γ", &ppo.gamma, {0, 1}, "", "The weight of the next step's value."},
      {"lambda",
       "GAE λ",
       &ppo.lambda,
       {0, 1},
       "",
       "How far advantages rely on observed rewards instead of the critic."},
      {"clip",
       "Clip ε",
       &ppo.clip,
       {0.001, 1},
       "",
       "How far an action's probability may move in one iteration."},
      {"target_kl",
       "Target KL",
       &ppo.targetKl,
       {0, 10},
       "",
       "The actor stops for the iteration at 1.5 times this divergence. 0 never stops it."},
      {"entropy", "Entropy bonus", &ppo.entropy, {0, 10}, "", "Rewards staying random."},
      {"exploration",
       "First exploration",
       &ppo.exploration,
       {0.01, 5},
       "",
       "Standard deviation of continuous actions at the start. It is then learned."},
      {"hidden",
       "Hidden layers",
       &ppo.hidden,
       {1, 2048},
       "",
       "Widths of the tanh layers, for the actor and the critic alike."},
  };
}

void validate(PpoSettings ppo) {
  constexpr size_t kMostLayers = 8;
  validate(fields(ppo));
  if (ppo.hidden.empty() || ppo.hidden.size() > kMostLayers) {
    throw SettingError("hidden", "must list from 1 to 8 layers");
  }
}

}  // namespace ballast
