#pragma once

#include <filesystem>

#include "core/rollout/training.h"

namespace ballast {

/// Reads what Stable-Baselines3 saves for PPO, A2C, DQN, SAC, TD3 and DDPG: the greedy policy, and
/// the critic where there is one. `normalizer` is a saved VecNormalize. Throws InputError.
Training readSb3(std::string archive, const std::optional<std::string>& normalizer);

/// Beside the policy as NAME.vecnormalize.pkl, or where RL Zoo and the checkpoints put it.
std::optional<std::filesystem::path> findNormalizer(const std::filesystem::path& policy);

}  // namespace ballast
