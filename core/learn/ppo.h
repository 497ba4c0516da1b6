#pragma once

#include "core/learn/learner.h"

namespace ballast {

/// Proximal policy optimisation (Schulman et al. 2017; algorithm 1 of the thesis). Every kind of
/// robustness goes through this one function: it changes only the rollout and the backup.
Training trainPpo(const Task& task, const PpoSettings& settings,
                  const RobustnessSettings& robustness, const TrainingOptions& options);

}  // namespace ballast
