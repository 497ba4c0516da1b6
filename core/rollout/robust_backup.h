#pragma once

#include "core/rollout/episodes.h"
#include "core/rollout/training_models.h"

namespace ballast {

/// All that a learner supplies: the value of each observation.
using ValueFunction = std::function<void(const Rows<float>& observations, std::vector<double>&)>;

/// Where a batch of steps led.
struct Successors {
  Branches observed;
  Branches tried;  ///< On each of the backup's models, if it has any.
};

/// Turns successors into targets, for every learner and every kind of robustness:
///
///     u_k = r_k + gamma (1 - terminal_k) V(s'_k)          for each model k, and z as observed
///     target = z + pessimism (nature's choice of the u_k - z)
class RobustBackup {
 public:
  struct Settings {
    double gamma = 1;
    double pessimism = 1;
    uint32_t seed = 0;
  };

  RobustBackup(const Task& task, const RobustnessSettings& robustness, Settings settings,
               ValueFunction value);

  /// Empty if only the observed step is backed up.
  const std::vector<Mechanism>& models() const { return models_; }
  const Nature& nature() const { return nature_; }

  void targets(const Successors& successors, std::vector<double>& results);

  // The parts of `targets`, for a rollout that needs what lies between them.
  void oneStepReturns(const Branches& branches, std::vector<double>& returns) const;
  double oneStepReturn(const Outcome& outcome, double nextValue) const;
  /// `tried` holds the one-step returns of all rows on the first model, then on the second...
  double target(double observed, const std::vector<double>& tried, int row);
  int worstModel(const std::vector<double>& tried, int row);

 private:
  std::span<const double> returnsOfRow(const std::vector<double>& tried, int row);

  Settings settings_;
  ValueFunction value_;
  double divergedReturn_;
  std::vector<Mechanism> models_;
  Nature nature_;
  std::vector<double> triedReturns_;
  std::vector<double> rowReturns_;
};

}  // namespace ballast
