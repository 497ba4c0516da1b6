#pragma once

#include "core/rollout/policy.h"

namespace ballast {

struct CurvePoint {
  int64_t steps = 0;
  double seconds = 0;
  std::optional<double> score;  ///< Of the latest episodes to end; empty before the first.
};

/// What a learner returns.
struct Training {
  MlpPolicy policy;
  std::vector<float> logDeviation = {};  ///< Of the Gaussian that explored continuous actions.
  /// From scaled observations to value. DDPG's and MPO's take the action after them.
  std::optional<Mlp> critic = {};
  std::vector<CurvePoint> curve = {};  ///< One point for each iteration.
  bool actsByValue = false;            ///< Whether the policy's outputs are values, as DQN's are.

  bool hasValues() const { return critic || actsByValue; }
  /// What the learner expects to earn from each observation on, if it `hasValues`.
  void values(const Rows<float>& observations, std::vector<double>& results) const;
};

/// Each row of `left`, followed by the same row of `right`.
void sideBySide(const Rows<float>& left, const Rows<float>& right, Rows<float>& both);

}  // namespace ballast
