#pragma once

#include "core/learn/learner.h"

namespace ballast {

/// Any learner's policy, or an imported one, as a start for PPO. It acts greedily as it did, but
/// explores again, and has a new critic.
Training warmStart(const Task& task, const PpoSettings& settings, const MlpPolicy& policy,
                   uint32_t seed);

}  // namespace ballast
