#include "core/rollout/learner_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/files.h"

namespace ballast {
namespace {

Fields replayFields(ReplaySettings& replay, const Fields& own) {
  Fields all = {
      {"iterations",
       "Iterations",
       &replay.iterations,
       {1, 1e6},
       "",
       "Rounds of acting and learning. The policy is tested after each, and the best is kept."},
      {"steps", "Steps", &replay.steps, {1, 2e6}, "", "Steps collected in each iteration."},
      {"updates",
       "Updates",
       &replay.updates,
       {1, 1e6},
       "",
       "Gradient steps in each iteration, spread evenly between its steps."},
      {"batch", "Batch", &replay.batch, {1, 4096}, "", "Replayed steps in one update."},
      {"buffer",
       "Replay buffer",
       &replay.buffer,
       {1, 1e9},
       "steps",
       "How many of the latest steps are kept, each with its successor on every model."},
      {"learning_rate", "Learning rate", &replay.learningRate, {1e-8, 1}, "", "Adam's step size."},
      {"anneal",
       "Anneal the rate",
       &replay.anneal,
       {},
       "",
       "Lower the learning rate evenly to zero over the training."},
      {"gamma", "Discount γ", &replay.gamma, {0, 1}, "", "The weight of the next step's value."},
      {"target_rate",
       "Target rate",
       &replay.targetRate,
       {1e-6, 1},
       "",
       "The share of the way that the target networks follow in each update."},
      {"hidden", "Hidden layers", &replay.hidden, {1, 2048}, "", "Widths of the layers."},
      {"activation", "Activation", choice(replay.activation), {}, "", "Of the hidden layers."}};
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

/// The buffer holds each step's observation and action, and its outcome on every model.
void checkMemory(const ReplaySettings& replay, const Task& task, size_t models) {
  constexpr double kMostMegabytes = 4096;
  const size_t observation = task.spec().observations.size() * sizeof(float);
  const size_t step = observation + task.actionSpace().width() * sizeof(float) +
                      (models + 1) * (observation + sizeof(Outcome));
  const double megabytesEach = static_cast<double>(step) / kMegabyte;
  if (replay.capacity() * megabytesEach <= kMostMegabytes) return;
  throw SettingError(
      "buffer", fmt::format("{} steps with {} successors each need {:.0f} MB, and the limit is "
                            "{} MB; keep at most {} steps, or use fewer models",
                            replay.capacity(), models + 1, replay.capacity() * megabytesEach,
                            kMostMegabytes, std::floor(kMostMegabytes / megabytesEach)));
}

void checkSuits(Learner learner, ActionSpace space) {
  if (suits(learner, space)) return;
  std::vector<std::string> names;
  for (const Learner other : kLearners) {
    if (suits(other, space)) names.push_back(optionOf(other).name);
  }
  throw SettingError(
      "learner", fmt::format("{} needs {} actions, and the task's are {}. The learners for "
                             "those are: {}",
                             optionOf(learner).label, space.discrete ? "continuous" : "discrete",
                             space.discrete ? "discrete" : "continuous", fmt::join(names, ", ")));
}

}  // namespace

std::vector<Option> options(Learner /*tag*/) {
  return {{"ppo", "PPO", "Proximal policy optimisation."},
          {"dqn", "DQN", "Deep Q-learning, for discrete actions."},
          {"ddpg", "DDPG", "Deep deterministic policy gradient, for continuous actions."},
          {"mpo", "MPO", "Maximum a posteriori policy optimisation, for continuous actions."}};
}

bool suits(Learner learner, ActionSpace space) {
  return learner == Learner::Ppo || (learner == Learner::Dqn) == space.discrete;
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

Fields fields(DqnSettings& dqn) {
  return replayFields(dqn, {{"exploration",
                             "Last exploration",
                             &dqn.exploration,
                             {0, 1},
                             "",
                             "The chance of a random action, once it has fallen from 1."},
                            {"exploration_share",
                             "Falls over",
                             &dqn.explorationShare,
                             {0.001, 1},
                             "",
                             "The share of the training over which that chance falls."}});
}

Fields fields(DdpgSettings& ddpg) {
  return replayFields(ddpg, {{"exploration",
                              "Exploration",
                              &ddpg.exploration,
                              {0, 5},
                              "",
                              "Standard deviation of the noise on each action."}});
}

Fields fields(MpoSettings& mpo) {
  return replayFields(
      mpo, {{"exploration",
             "First exploration",
             &mpo.exploration,
             {0.05, 2},
             "",
             "Standard deviation of the actions at the start. It is then learned."},
            {"samples",
             "Action samples",
             &mpo.samples,
             {2, 256},
             "",
             "Actions that are weighed in each state to improve the policy."},
            {"target_samples",
             "Target samples",
             &mpo.targetSamples,
             {1, 256},
             "",
             "Actions that each successor's value averages over, before nature chooses."},
            {"weight_kl",
             "KL of the weights",
             &mpo.weightKl,
             {1e-4, 10},
             "",
             "How far the weighted samples may be from the old policy. It sets the temperature."},
            {"mean_kl",
             "KL of the mean",
             &mpo.meanKl,
             {1e-8, 10},
             "",
             "How far the mean may move in one period."},
            {"deviation_kl",
             "KL of the spread",
             &mpo.deviationKl,
             {1e-10, 10},
             "",
             "How far the standard deviation may move in one period."},
            {"period",
             "Period",
             &mpo.period,
             {1, 1e6},
             "updates",
             "How often the policy becomes the old policy."},
            {"entropy_weight",
             "Entropy weight τ",
             &mpo.entropyWeight,
             {0, 1e6},
             "",
             "Above 0, targets are lowered by this times the KL from the old policy (RE-MPO and "
             "SRE-MPO)."}});
}

LearnerSettings LearnerSettings::forTask(const Task& task, Learner kind) {
  const ReplayHints& hints = task.spec().training.replay;
  const ReplaySettings replay = {
      .iterations = hints.iterations, .steps = hints.steps, .gamma = hints.gamma};
  return {kind, PpoSettings::forTask(task), {replay}, {replay}, {replay}};
}

const ReplaySettings* LearnerSettings::replay() const {
  switch (kind) {
    case Learner::Dqn: return &dqn;
    case Learner::Ddpg: return &ddpg;
    case Learner::Mpo: return &mpo;
    case Learner::Ppo: break;
  }
  return nullptr;
}

void LearnerSettings::setIterations(int count) {
  ppo.iterations = dqn.iterations = ddpg.iterations = mpo.iterations = count;
}

int64_t LearnerSettings::totalSteps() const {
  return int64_t{iterations()} * (kind == Learner::Ppo ? ppo.steps : replay()->steps);
}

Fields fields(LearnerSettings& settings, Learner learner) {
  switch (learner) {
    case Learner::Dqn: return fields(settings.dqn);
    case Learner::Ddpg: return fields(settings.ddpg);
    case Learner::Mpo: return fields(settings.mpo);
    case Learner::Ppo: break;
  }
  return fields(settings.ppo);
}

void validate(LearnerSettings settings, const Task& task, size_t models) {
  constexpr size_t kMostLayers = 8;
  checkSuits(settings.kind, task.actionSpace());
  underKey(optionOf(settings.kind).name, [&] {
    validate(fields(settings, settings.kind));
    const ReplaySettings* replay = settings.replay();
    const std::vector<int>& hidden = replay != nullptr ? replay->hidden : settings.ppo.hidden;
    if (hidden.empty() || hidden.size() > kMostLayers) {
      throw SettingError("hidden", "must list from 1 to 8 layers");
    }
    if (replay != nullptr) checkMemory(*replay, task, models);
  });
}

}  // namespace ballast
