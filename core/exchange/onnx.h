#pragma once

#include <filesystem>

#include "core/rollout/policy.h"

namespace ballast {

/// The plain MLP that gives the graph's first output. Weights may be in files inside `folder`.
/// Throws InputError.
MlpPolicy readOnnx(std::string_view bytes, const std::filesystem::path& folder);

/// A graph from a batch of "observation"s in physical units to "action"s: an index, or clipped
/// numbers in the policy's units.
std::string onnxOf(const MlpPolicy& policy);

}  // namespace ballast
