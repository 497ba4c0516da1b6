#pragma once

#include "core/evaluate/sweep.h"

namespace ballast {

struct BreakingSettings {
  bool enabled = false;
  Engine engine = Engine::Ode;
  double rate = 0.8;
  int episodes = 50;
  double reach = 1000;

  bool operator==(const BreakingSettings&) const = default;
};
Fields fields(BreakingSettings& settings);

/// Where the scan of a parameter that is nominally 0 starts, as a share of where it ends.
constexpr double kSmallestShare = 1e-6;

/// How far one parameter can move one way, with the others at their nominal values.
struct BreakingPoint {
  int parameter = 0;
  bool upward = false;
  double end = 0;                    ///< The furthest value that was tried.
  std::optional<double> value = {};  ///< The first at which success is too rare, if any is.
  /// From the last value that clearly holds to the first that clearly fails, at 95 %. Where none
  /// clearly fails, it runs to `end`.
  Range interval = {};
  bool recovers = false;  ///< Whether success clearly comes back further out.
};

/// The nearest failure that was found with all parameters moving together.
struct NearestFailure {
  ParameterValues values;
  /// The factor by which one parameter alone would be as far from nominal: exp of the Euclidean
  /// length of the factors' logarithms.
  double factor = 1;
  double success = 0;
};

struct BreakingPoints {
  double nominalSuccess = 0;
  /// Both are empty if the policy fails on the nominal model already.
  std::vector<BreakingPoint> points = {};
  std::optional<NearestFailure> nearest = {};
};

/// The share of successful episodes on each model. All models meet the same starts and chance,
/// which no sweep has.
std::vector<double> successRates(const Task& task, const Policy& policy,
                                 const BreakingSettings& settings,
                                 const std::vector<ParameterValues>& models,
                                 const SweepOptions& options);

/// Success need not fall steadily, so each parameter's whole range is scanned before the first
/// crossing is narrowed down.
BreakingPoints findBreakingPoints(const Task& task, const Policy& policy,
                                  const BreakingSettings& settings, const SweepOptions& options);

}  // namespace ballast
