#include "core/evaluate/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <map>
#include <numeric>

#include "core/base/random.h"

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

double interquartileMean(std::span<const double> sample) {
  thread_local std::vector<double> sorted;
  sorted.assign(sample.begin(), sample.end());
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  double sum = 0;
  double rank = 0;
  for (const double value : sorted) {
    sum += value * std::max(0.0, std::min(rank + 1, 0.75 * count) - std::max(rank, 0.25 * count));
    ++rank;
  }
  return sum / (count / 2);
}

Estimate bootstrap(const Strata& strata, double (*statistic)(std::span<const double>)) {
  constexpr int kResamples = 1000;
  std::vector<double> runs;
  for (const auto& stratum : strata) runs.insert(runs.end(), stratum.begin(), stratum.end());
  const auto fewest = std::ssize(*std::ranges::min_element(strata, {}, &std::vector<double>::size));
  Estimate estimate = {static_cast<int>(fewest), statistic(runs)};
  if (fewest < 2) return estimate;

  Random random(0, Purpose::Bootstrap);
  std::vector<double> values(kResamples);
  for (double& value : values) {
    double* next = runs.data();
    for (const auto& stratum : strata) {
      for (size_t i = 0; i < stratum.size(); ++i)
        *next++ = stratum[random.below(static_cast<int>(stratum.size()))];
    }
    value = statistic(runs);
  }
  const double error =
      estimateOf(values).deviation.value_or(0) * std::sqrt(estimate.seeds / (estimate.seeds - 1.0));

  // Satterthwaite's degrees of freedom: one noisy task brings only its own.
  double variance = 0;
  double spread = 0;
  for (const auto& stratum : strata) {
    const Estimate own = estimateOf(stratum);
    const double part = own.seeds * std::pow(own.deviation.value_or(0), 2);
    variance += part;
    spread += part * part / (own.seeds - 1);
  }
  const int freedom = spread > 0 ? static_cast<int>(variance * variance / spread + 1e-9) : 1;
  const double reach = tFactor(std::max(freedom, 1)) * error;
  estimate.interval = Range{estimate.mean - reach, estimate.mean + reach};
  return estimate;
}

double probabilityOfBeating(std::span<const double> first, std::span<const double> second) {
  std::vector<double> sorted(second.begin(), second.end());
  std::ranges::sort(sorted);
  double wins = 0;
  for (const double value : first) {
    const auto [firstTie, firstAbove] = std::equal_range(sorted.begin(), sorted.end(), value);
    wins += static_cast<double>(firstTie - sorted.begin()) +
            0.5 * static_cast<double>(firstAbove - firstTie);
  }
  return wins / static_cast<double>(first.size() * second.size());
}

Estimate pairedDifference(std::span<const double> first, std::span<const double> second) {
  std::vector<double> differences(first.size());
  std::ranges::transform(first, second, differences.begin(), std::minus());
  return estimateOf(differences);
}

bool isClear(const Estimate& difference) {
  return difference.interval && !difference.interval->contains(0);
}

Range wilsonInterval(double share, int count) {
  const double weight = 1.959964 * 1.959964 / count;
  const double centre = (share + weight / 2) / (1 + weight);
  const double reach = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {centre - reach, centre + reach};
}

Estimate shareAbove(const Strata& strata, double threshold) {
  Estimate share;
  for (const auto& stratum : strata) {
    const auto above =
        std::ranges::count_if(stratum, [&](double value) { return value > threshold; });
    share.mean += static_cast<double>(above) / static_cast<double>(stratum.size() * strata.size());
    share.seeds += static_cast<int>(stratum.size());
  }
  if (share.seeds <= std::ssize(strata)) return share;
  share.interval = wilsonInterval(share.mean, share.seeds);
  return share;
}

}  // namespace ballast
