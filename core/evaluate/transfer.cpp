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

std::optional<Estimate> ratioOfMeans(std::span<const double> source,
                                     std::span<const double> target) {
  const double sourceMean = estimateOf(source).mean;
  const auto ratio = transferRatio(sourceMean, estimateOf(target).mean);
  if (!ratio) return std::nullopt;
  const auto [above, below] =
      sourceMean > 0 ? std::pair(target, source) : std::pair(source, target);
  const double belowMean = estimateOf(below).mean;
  std::vector<double> linearised(above.size());
  for (size_t i = 0; i < above.size(); ++i)
    linearised[i] = *ratio + (above[i] - *ratio * below[i]) / belowMean;
  return estimateOf(linearised);
}

CurveSummary summarize(std::span<const CurvePoint> curve, double threshold) {
  const auto scoreAt = [&](size_t i) { return curve[i].score.value_or(0); };
  CurveSummary summary = {.start = scoreAt(0)};
  const size_t tail = std::max<size_t>(1, curve.size() / 10);
  for (size_t i = 0; i < curve.size(); ++i) {
    if (!summary.stepsToThreshold && scoreAt(i) >= threshold)
      summary.stepsToThreshold = curve[i].steps;
    if (i + tail >= curve.size()) summary.asymptote += scoreAt(i) / static_cast<double>(tail);
    if (i == 0) continue;
    const double share = static_cast<double>(curve[i].steps - curve[i - 1].steps) /
                         static_cast<double>(curve.back().steps);
    summary.meanReturn += share * (scoreAt(i - 1) + scoreAt(i)) / 2;
  }
  return summary;
}

}  // namespace ballast
