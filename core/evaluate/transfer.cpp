#include "core/evaluate/transfer.h"

#include <algorithm>
#include <cmath>

namespace ballast {

std::optional<double> transferRatio(double source, double target) {
  if (source > 0 && target > 0) return target / source;
  if (source < 0 && target < 0) return source / target;
  return std::nullopt;
}

std::optional<double> normalizedTransferRatio(const Estimate& source, const Estimate& sourceRandom,
                                              double target, double targetRandom) {
  const double lead = source.mean - sourceRandom.mean;
  const double error = std::hypot(source.standardError(), sourceRandom.standardError());
  if (lead <= std::max(2 * error, 0.05 * std::abs(sourceRandom.mean))) return std::nullopt;
  return (target - targetRandom) / lead;
}

}  // namespace ballast
