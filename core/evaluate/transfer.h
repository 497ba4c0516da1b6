#pragma once

#include "core/evaluate/statistics.h"

namespace ballast {

/// How much of a score survives the move to another sweep. More is always better: target / source
/// for positive scores, source / target for negative ones. Otherwise it is undefined.
std::optional<double> transferRatio(double source, double target);

/// (target - random) / (source - random), with each sweep's own random baseline. It is undefined
/// unless the source is clearly above random: by two standard errors, and by 5 % of random's size.
std::optional<double> normalizedTransferRatio(const Estimate& source, const Estimate& sourceRandom,
                                              double target, double targetRandom);

}  // namespace ballast
