#pragma once

#include <optional>
#include <span>

#include "core/base/settings.h"

// Every sample here has one number for each seed. Episodes of one training are not independent
// evidence about the method, so they are averaged first and never pooled.
namespace ballast {

struct Estimate {
  int seeds = 0;
  double mean = 0;
  std::optional<double> deviation = {};  ///< Between seeds. One seed has none.
  std::optional<Range> interval = {};    ///< 95 %, for the mean, from Student's t.

  double standardError() const;
};

/// `sample` must not be empty.
Estimate estimateOf(std::span<const double> sample);

}  // namespace ballast
