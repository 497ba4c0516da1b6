#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/settings.h"

// Every sample here has one number for each seed. Episodes of one training are not independent
// evidence about the method, so they are averaged first and never pooled.
namespace ballast {

struct Estimate {
  int seeds = 0;
  double mean = 0;
  std::optional<double> deviation = {};  ///< Between seeds. One seed has none.
  std::optional<Range> interval = {};    ///< 95 %, for the mean.

  double standardError() const;
};

/// The mean, with Student's interval. No sample here may be empty.
Estimate estimateOf(std::span<const double> sample);

/// The mean of the middle half (Agarwal et al. 2021). A value that straddles a quartile counts in
/// part, so that the same share is trimmed at any sample size.
double interquartileMean(std::span<const double> sample);

/// One sample for each task.
using Strata = std::vector<std::vector<double>>;

/// A statistic of all runs together, with a 95 % interval from the stratified bootstrap: seeds are
/// redrawn within each task. Percentiles of so few seeds cover too little, so the interval is the
/// bootstrap's standard error, unbiased and times Student's t. It needs two seeds in each stratum.
Estimate bootstrap(const Strata& strata, double (*statistic)(std::span<const double>));

/// The chance that a run of `first` scores above a run of `second`; ties count half.
double probabilityOfBeating(std::span<const double> first, std::span<const double> second);

/// `first` minus `second`, seed by seed. The two share each seed's initial weights and episodes.
Estimate pairedDifference(std::span<const double> first, std::span<const double> second);
/// Whether the interval of such a difference leaves out zero.
bool isClear(const Estimate& difference);

/// Wilson's 95 % interval for a `share` of `count` independent trials.
Range wilsonInterval(double share, int count);

/// A point of a performance profile: the share of runs above `threshold`, with every task weighted
/// alike, and Wilson's 95 % interval.
Estimate shareAbove(const Strata& strata, double threshold);

}  // namespace ballast
