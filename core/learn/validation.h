#pragma once

#include "core/rollout/episodes.h"
#include "core/rollout/training_models.h"

namespace ballast {

/// Scores greedy policies on the models that a training meets, always on the same episodes. No
/// sweep plays these, so choosing a policy by them cannot flatter a sweep.
class Validation {
 public:
  Validation(const Task& task, const RobustnessSettings& robustness, uint32_t seed);

  /// What nature makes of each model's mean return: the worst for a robust agent, and so on.
  double score(const Policy& policy, const std::stop_token& stop) const;

 private:
  const Task& task_;
  uint32_t seed_;
  std::vector<Mechanism> models_;
  Nature nature_ = {Backup::Mean};
};

}  // namespace ballast
