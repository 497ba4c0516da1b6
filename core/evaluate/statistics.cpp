#include "core/evaluate/statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <map>
#include <numeric>

namespace ballast {
namespace {

/// How many standard errors a 95 % interval reaches each way. Curves ask at every point.
double tFactor(int degreesOfFreedom) {
  thread_local std::map<int, double> known;
  const auto [entry, isNew] = known.try_emplace(degreesOfFreedom);
  if (isNew) entry->second = quantile(boost::math::students_t(degreesOfFreedom), 0.975);
  return entry->second;
}

}  // namespace

double Estimate::standardError() const { return deviation.value_or(0) / std::sqrt(seeds); }

Estimate estimateOf(std::span<const double> sample) {
  Estimate estimate = {.seeds = static_cast<int>(sample.size())};
  estimate.mean = std::accumulate(sample.begin(), sample.end(), 0.0) / estimate.seeds;
  if (estimate.seeds < 2) return estimate;
  double squares = 0;
  for (const double value : sample) squares += (value - estimate.mean) * (value - estimate.mean);
  estimate.deviation = std::sqrt(squares / (estimate.seeds - 1));
  const double reach = tFactor(estimate.seeds - 1) * estimate.standardError();
  estimate.interval = Range{estimate.mean - reach, estimate.mean + reach};
  return estimate;
}

}  // namespace ballast
