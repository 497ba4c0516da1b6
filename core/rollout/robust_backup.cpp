#include "core/rollout/robust_backup.h"

namespace ballast {

RobustBackup::RobustBackup(const Task& task, const RobustnessSettings& robustness,
                           Settings settings, ValueFunction value)
    : settings_(settings),
      value_(std::move(value)),
      // The worst reward for as long as the agent looks ahead: blowing up must never pay.
      divergedReturn_(task.spec().floor / task.spec().horizons(settings.gamma)) {
  if (backupOf(robustness.kind) == Backup::ObservedStep) return;
  models_ = built(task, backupModels(task, robustness, settings.seed));
  nature_ = natureOf(robustness, models_.size(), settings.seed);
  rowReturns_.resize(models_.size());
}

/// A time limit is not the task's end, so the state after it keeps its value.
double RobustBackup::oneStepReturn(const Outcome& outcome, double nextValue) const {
  if (outcome.diverged) return divergedReturn_;
  return outcome.reward + (outcome.terminated ? 0 : settings_.gamma * nextValue);
}

void RobustBackup::oneStepReturns(const Branches& branches, std::vector<double>& returns) const {
  if (branches.outcomes.empty()) return returns.clear();
  value_(branches.observations, returns);
  for (size_t i = 0; i < returns.size(); ++i) {
    returns[i] = oneStepReturn(branches.outcomes[i], returns[i]);
  }
}

std::span<const double> RobustBackup::returnsOfRow(const std::vector<double>& tried, int row) {
  const size_t rows = tried.size() / models_.size();
  for (size_t k = 0; k < models_.size(); ++k) rowReturns_[k] = tried[k * rows + row];
  return rowReturns_;
}

double RobustBackup::target(double observed, const std::vector<double>& tried, int row) {
  if (models_.empty()) return observed;
  return pessimisticReturn(observed, nature_.value(returnsOfRow(tried, row)), settings_.pessimism);
}

int RobustBackup::worstModel(const std::vector<double>& tried, int row) {
  const std::span<const double> returns = returnsOfRow(tried, row);
  return static_cast<int>(std::ranges::min_element(returns) - returns.begin());
}

void RobustBackup::targets(const Successors& successors, std::vector<double>& results) {
  oneStepReturns(successors.observed, results);
  oneStepReturns(successors.tried, triedReturns_);
  for (int row = 0; row < std::ssize(results); ++row) {
    results[row] = target(results[row], triedReturns_, row);
  }
}

}  // namespace ballast
