#include "core/rollout/robust_rollout.h"

#include <utility>

#include "core/base/error.h"

namespace ballast {
namespace {

// Picking from models built once is far quicker than building one for every step.
constexpr int kRandomizedModels = 1024;

std::vector<Mechanism> built(const Task& task, const std::vector<ParameterValues>& list) {
  std::vector<Mechanism> models;
  models.reserve(list.size());
  for (const ParameterValues& values : list)
    models.push_back(task.model(values, task.settings().engine));
  return models;
}

}  // namespace

std::vector<UncertainParameter> resolve(const Uncertainty& uncertainty, const Task& task) {
  std::vector<UncertainParameter> resolved;
  for (const auto& entry : uncertainty) {
    underKey("uncertainty." + entry.first, [&] {
      const int index = task.parameterIndex(entry.first);
      const Parameter& parameter = task.parameters()[index];
      if (std::ranges::count(resolved, index, &UncertainParameter::index) > 0) {
        throw SettingError("", parameter.name + " has two distributions");
      }
      resolved.push_back({index, Density(entry.second, parameter.nominal, parameter.valid)});
    });
  }
  std::ranges::sort(resolved, {}, &UncertainParameter::index);
  return resolved;
}

std::vector<ParameterValues> backupModels(const Task& task, const RobustnessSettings& settings,
                                          uint32_t seed) {
  return drawModels(resolve(settings.uncertainty, task), task.nominalValues(), settings.models,
                    Random(seed, Purpose::ModelSets, 0));
}

std::vector<ParameterValues> randomizedModels(const Task& task, const RobustnessSettings& settings,
                                              uint32_t seed) {
  return drawModels(resolve(settings.uncertainty, task), task.nominalValues(), kRandomizedModels,
                    Random(seed, Purpose::ModelSets, 1));
}

RobustRollout::RobustRollout(const Task& task, const RobustnessSettings& robustness,
                             Settings settings, ValueFunction value)
    : task_(task),
      robustness_(robustness),
      settings_(settings),
      value_(std::move(value)),
      follows_(followedModel(robustness.kind)),
      backup_(backupOf(robustness.kind)),
      followedModels_(built(task, follows_ == Follows::RandomModel
                                      ? randomizedModels(task, robustness, settings.seed)
                                      : std::vector<ParameterValues>{task.nominalValues()})),
      modelChoice_(settings.seed, Purpose::ModelChoice),
      episodes_(task, task.settings().engine),
      naturesReturns_(settings.episodes),
      steps_(settings.episodes) {
  if (backup_ != Backup::ObservedStep) {
    backupModels_ = built(task, backupModels(task, robustness, settings.seed));
  }
  for (int i = 0; i < settings.episodes; ++i) episodes_.add(nextStart());
}

const Mechanism& RobustRollout::randomModel() {
  return followedModels_[modelChoice_.below(static_cast<int>(followedModels_.size()))];
}

EpisodeStart RobustRollout::nextStart() {
  const uint32_t episode = started_++;
  return {&randomModel(), task_.settings().trainingNoise,
          Random(settings_.seed, Purpose::TrainingStart, 0, episode),
          Random(settings_.seed, Purpose::TrainingNoise, 0, episode)};
}

/// r + gamma V(s'). A time limit is not the task's end, so the state after it keeps its value.
double RobustRollout::oneStepReturn(const Outcome& outcome, double nextValue) const {
  if (outcome.diverged) {
    // The worst reward for as long as the agent looks ahead: blowing up must never pay.
    const TaskSpec& spec = task_.spec();
    return spec.floor / std::max(1.0, spec.maxSteps * (1 - settings_.gamma));
  }
  return outcome.reward + (outcome.terminated ? 0 : settings_.gamma * nextValue);
}

/// Tries the commanded step on every model, with the same noise and pushes.
void RobustRollout::consultNature() {
  episodes_.branch(backupModels_, branches_);
  value_(branches_.observations, scratchValues_);
  const int count = episodes_.count();
  modelReturns_.resize(backupModels_.size());
  for (int row = 0; row < count; ++row) {
    for (size_t k = 0; k < modelReturns_.size(); ++k) {
      const size_t branch = k * count + row;
      modelReturns_[k] = oneStepReturn(branches_.outcomes[branch], scratchValues_[branch]);
    }
    if (follows_ == Follows::WorstModel) {
      const auto worst = std::ranges::min_element(modelReturns_) - modelReturns_.begin();
      episodes_.setModel(row, backupModels_[worst]);
    }
    naturesReturns_[row] = natureValue(backup_, modelReturns_, robustness_.worstShare);
  }
}

std::span<const RobustRollout::Step> RobustRollout::step(const Rows<float>& actions) {
  const int count = episodes_.count();
  episodes_.command(actions);
  if (backup_ != Backup::ObservedStep) consultNature();
  if (follows_ == Follows::RandomModel && robustness_.redraw == Redraw::Step) {
    for (int row = 0; row < count; ++row) episodes_.setModel(row, randomModel());
  }
  episodes_.advance();

  value_(observations(), scratchValues_);
  for (int row = 0; row < count; ++row) {
    double backup = oneStepReturn(episodes_.outcome(row), scratchValues_[row]);
    if (backup_ != Backup::ObservedStep) {
      backup = pessimisticReturn(backup, naturesReturns_[row], settings_.pessimism);
    }
    steps_[row] = {values_[row], backup, episodes_.finished(row)};
    values_[row] = scratchValues_[row];
  }
  restartEnded();
  return steps_;
}

void RobustRollout::restartEnded() {
  const auto ended = static_cast<int>(std::ranges::count(steps_, true, &Step::ended));
  if (ended == 0) return;
  freshObservations_.resize(ended, observations().width());
  for (int row = 0, fresh = 0; fresh < ended; ++row) {
    if (!steps_[row].ended) continue;
    scoreSum_ += episodes_.score(row);
    ++scoreCount_;
    episodes_.restart(row, nextStart());
    freshObservations_.setRow(fresh++, observations()[row]);
  }
  value_(freshObservations_, scratchValues_);
  for (int row = 0, fresh = 0; fresh < ended; ++row) {
    if (steps_[row].ended) values_[row] = scratchValues_[fresh++];
  }
}

std::optional<double> RobustRollout::takeMeanScore() {
  if (scoreCount_ == 0) return std::nullopt;
  return std::exchange(scoreSum_, 0) / std::exchange(scoreCount_, 0);
}

}  // namespace ballast
