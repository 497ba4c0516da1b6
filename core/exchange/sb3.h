#pragma once

#include "core/exchange/normalizer.h"

namespace ballast {

/// Reads what Stable-Baselines3 saves for PPO, A2C, DQN, SAC, TD3 and DDPG: the greedy policy, and
/// the critic where there is one. Throws InputError.
Training readSb3(std::string archive, const Normalizers& normalizers);

}  // namespace ballast
