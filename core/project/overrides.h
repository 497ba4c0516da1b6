#pragma once

#include <toml++/toml.h>

#include <string>

namespace ballast {

/// Applies "key=value" to a project's TOML before it is read. Throws InputError.
///
/// The key is a path such as `seeds` or `task.gap.motor_lag`. After `agent`, `sweep` or `vary`
/// comes one's name, or `*` or nothing for all: `agent.PPO-DR.ppo.gamma`, `sweep.episodes`. Any
/// other `*` stands for every key there. The value is TOML, or else plain text.
void applyOverride(toml::table& root, const std::string& assignment);

}  // namespace ballast
