#pragma once

#include <filesystem>

#include "core/rollout/training.h"

namespace ballast {

/// The saved VecNormalize objects near a policy's file.
struct Normalizers {
  std::optional<std::filesystem::path> named;  ///< Its name or its place says that it belongs.
  std::vector<std::filesystem::path> others;   ///< Such as vec_normalize.pkl in the same folder.
};
Normalizers findNormalizers(const std::filesystem::path& policy);

/// Reads what Stable-Baselines3 saves for PPO, A2C, DQN, SAC, TD3 and DDPG: the greedy policy, and
/// the critic where there is one. Throws InputError.
Training readSb3(std::string archive, const Normalizers& normalizers);

}  // namespace ballast
