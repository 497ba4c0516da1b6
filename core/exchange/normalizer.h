#pragma once

#include <filesystem>

#include "core/exchange/pickle.h"
#include "core/rollout/training.h"

// Stable-Baselines3's VecNormalize, which it saves apart from the policy.
namespace ballast {

/// The saved VecNormalize objects near a policy's file.
struct Normalizers {
  std::optional<std::filesystem::path> named;  ///< Its name or its place says that it belongs.
  std::vector<std::filesystem::path> others;   ///< Such as vec_normalize.pkl in the same folder.
};
Normalizers findNormalizers(const std::filesystem::path& policy);

/// Builds the statistics into the policy and its critic. Throws InputError.
void normalize(const Pickled& normalizer, Training& training);

/// Whether the normalizer turns its last observation into the last that the model saw, as it does
/// if the two were saved together.
bool reproduces(const Pickled& normalizer, Training training, const std::vector<double>& lastSeen);

}  // namespace ballast
