#pragma once

#include <stop_token>

#include "core/rollout/training.h"

namespace ballast {

struct TrainingOptions {
  uint32_t seed = 1;
  std::stop_token stop = {};  ///< Ends the training with Cancelled.
  /// Sees the training at its start and after each iteration. Watching cannot change the result.
  std::function<void(const Training&)> onIteration = {};
  const Training* continueFrom = nullptr;  ///< An earlier training with the same networks.
};

/// Proximal policy optimisation (Schulman et al. 2017; algorithm 1 of the thesis). Every kind of
/// robustness goes through this one function: it changes only the rollout and the backup.
Training trainPpo(const Task& task, const PpoSettings& settings,
                  const RobustnessSettings& robustness, const TrainingOptions& options);

}  // namespace ballast
