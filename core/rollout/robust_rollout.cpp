#include "core/rollout/robust_rollout.h"

#include <utility>

namespace ballast {

RobustRollout::RobustRollout(const Task& task, const RobustnessSettings& robustness,
                             Settings settings, ValueFunction value)
    : task_(task),
      redraw_(robustness.redraw),
      seed_(settings.seed),
      part_(settings.part),
      value_(std::move(value)),
      follows_(followedModel(robustness.kind)),
      backup_(task, robustness, {settings.gamma, settings.pessimism, seed_}, value_),
      followedModels_(built(task, follows_ == Follows::RandomModel
                                      ? randomizedModels(task, robustness, seed_)
                                      : std::vector<ParameterValues>{task.nominalValues()})),
      modelChoice_(seed_, Purpose::ModelChoice, part_),
      episodes_(task, task.settings().engine),
      steps_(settings.episodes) {
  for (int i = 0; i < settings.episodes; ++i) episodes_.add(nextStart());
}

const Mechanism& RobustRollout::randomModel() {
  return followedModels_[modelChoice_.below(static_cast<int>(followedModels_.size()))];
}

EpisodeStart RobustRollout::nextStart() {
  const uint32_t episode = started_++;
  return {&randomModel(), task_.settings().trainingNoise,
          Random(seed_, Purpose::TrainingStart, part_, episode),
          Random(seed_, Purpose::TrainingNoise, part_, episode)};
}

/// Picks the model that carries out each episode's commanded step.
void RobustRollout::chooseModels() {
  if (follows_ == Follows::WorstModel) {
    backup_.oneStepReturns(successors_.tried, triedReturns_);
    for (int row = 0; row < episodes_.count(); ++row) {
      episodes_.setModel(row, backup_.models()[backup_.worstModel(triedReturns_, row)]);
    }
  } else if (follows_ == Follows::RandomModel && redraw_ == Redraw::Step) {
    for (int row = 0; row < episodes_.count(); ++row) episodes_.setModel(row, randomModel());
  }
}

const Successors& RobustRollout::advance(const Rows<float>& actions) {
  episodes_.command(actions);
  // Every model tries the same step, with the same noise and pushes.
  if (!backup_.models().empty()) episodes_.branch(backup_.models(), successors_.tried);
  chooseModels();
  episodes_.advance();
  successors_.observed.observations = observations();
  successors_.observed.outcomes.resize(episodes_.count());
  for (int row = 0; row < episodes_.count(); ++row) {
    successors_.observed.outcomes[row] = episodes_.outcome(row);
    steps_[row].ended = episodes_.finished(row);
    if (!steps_[row].ended) continue;
    scores_.push_back(episodes_.score(row));
    episodes_.restart(row, nextStart());
  }
  return successors_;
}

std::span<const RobustRollout::Step> RobustRollout::step(const Rows<float>& actions) {
  const auto& [observed, tried] = advance(actions);
  // Choosing the worst model has taken these returns already.
  if (follows_ != Follows::WorstModel) backup_.oneStepReturns(tried, triedReturns_);
  value_(observed.observations, nextValues_);
  for (int row = 0; row < episodes_.count(); ++row) {
    const double own = backup_.oneStepReturn(observed.outcomes[row], nextValues_[row]);
    steps_[row].backup = backup_.target(own, triedReturns_, row);
    steps_[row].value = std::exchange(values_[row], nextValues_[row]);
  }
  valueRestarted();
  return steps_;
}

void RobustRollout::valueRestarted() {
  const auto ended = static_cast<int>(std::ranges::count(steps_, true, &Step::ended));
  if (ended == 0) return;
  freshObservations_.resize(ended, observations().width());
  for (int row = 0, fresh = 0; fresh < ended; ++row) {
    if (steps_[row].ended) freshObservations_.setRow(fresh++, observations()[row]);
  }
  value_(freshObservations_, nextValues_);
  for (int row = 0, fresh = 0; fresh < ended; ++row) {
    if (steps_[row].ended) values_[row] = nextValues_[fresh++];
  }
}

void RobustRollout::takeScores(std::vector<double>& scores) {
  scores.insert(scores.end(), scores_.begin(), scores_.end());
  scores_.clear();
}

}  // namespace ballast
