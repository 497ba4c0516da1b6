#pragma once

#include "core/evaluate/statistics.h"
#include "core/rollout/training.h"

namespace ballast {

/// How much of a score survives the move to another sweep. More is always better: target / source
/// for positive scores, source / target for negative ones. Otherwise it is undefined.
std::optional<double> transferRatio(double source, double target);

/// (target - random) / (source - random), with each sweep's own random baseline. It is undefined
/// unless the source is clearly above random: by two standard errors, and by 5 % of random's size.
std::optional<double> normalizedTransferRatio(const Estimate& source, const Estimate& sourceRandom,
                                              double target, double targetRandom);

/// `transferRatio` of two paired samples' means, with its interval by the delta method.
std::optional<Estimate> ratioOfMeans(std::span<const double> source,
                                     std::span<const double> target);

/// What Taylor and Stone (2009) read off a learning curve; section 4.2 of the thesis. Each of their
/// metrics is one of these with transfer, less the same without.
struct CurveSummary {
  double start = 0;  ///< Before any learning. The difference is the jumpstart.
  std::optional<double> stepsToThreshold = {};  ///< Empty if it never got there.
  double asymptote = 0;                         ///< The mean of the last tenth.
  double meanReturn = 0;  ///< The total reward: the area under the curve, over its length.
};
/// `curve` starts at step 0, and has at least one more point.
CurveSummary summarize(std::span<const CurvePoint> curve, double threshold);

}  // namespace ballast
