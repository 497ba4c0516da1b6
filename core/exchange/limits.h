#pragma once

#include "core/base/files.h"

// What a policy from elsewhere may ask of this machine. A wide SAC actor has 10^5 weights.
namespace ballast {

/// Of a file, and of all that an archive unpacks to.
constexpr size_t kLargestPolicyFile = 256 * kMegabyte;
/// Numbers in all the tensors that one policy needs.
constexpr int64_t kMostWeights = 20'000'000;
constexpr int kWidestLayer = 4096;
constexpr size_t kMostLayers = 64;

}  // namespace ballast
