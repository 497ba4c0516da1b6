#pragma once

#include <stop_token>

#include "core/tabular/bellman.h"

// Robust dynamic programming (Iyengar 2005; Nilim and El Ghaoui 2005).
namespace ballast {

struct Solution {
  /// All values zero, and each state's first action.
  static Solution start(const Mdp& mdp);

  std::vector<double> values;
  TabularPolicy policy;
  double error = 0;  ///< Certified: no value is further than this from the optimum.
};

/// One step of value iteration, V <- T V, with the policy that attains it. Returns the least and
/// the greatest change of a value.
Range sweep(const Bellman& bellman, Solution& solution);

struct Accuracy {
  double tolerance = 1e-6;
  std::stop_token stop = {};  ///< Ends the work with Cancelled.
};

/// The first decision of a finite horizon, which is also value iteration after that many sweeps.
Solution solveFiniteHorizon(const Bellman& bellman, int horizon, const std::stop_token& stop = {});

/// An infinite horizon, by partial policy iteration (Ho, Petrik and Wiesemann 2021), from any
/// start. The error is within the tolerance unless rounding forbids it. Throws SettingError if
/// gamma is 1.
Solution solveInfiniteHorizon(const Bellman& bellman, Solution start,
                              const Accuracy& accuracy = {});

/// What `policy` earns from each state when nature does her worst: for ever, or over `horizon`
/// steps if that is positive.
std::vector<double> worstCaseValues(const Bellman& bellman, const TabularPolicy& policy,
                                    int horizon = 0, const Accuracy& accuracy = {});

constexpr double kLargestDiscount = 0.999999;

}  // namespace ballast
