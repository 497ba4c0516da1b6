#pragma once

#include "core/robust/ambiguity_set.h"

namespace ballast {

enum class Ball { L2, L1 };
std::vector<Option> options(Ball);

/// Without a model, a learner cannot keep nature's probabilities between 0 and 1. It lets her add
/// any x with sum x = 0 inside a ball instead (Roy, Xu and Pokutta 2017). The balls are the
/// simplest ellipsoid and the simplest parallelepiped.
struct ProxyRegion {
  Ball ball = Ball::L2;
  double radius = 0;

  /// k(V) = min over x of x . V, which is at most 0. If asked, it also writes that x, which is the
  /// gradient of k.
  double penalty(Numbers values, std::span<double> minimiser = {}) const;

  /// The most, in L1, by which the region can stick out of the true set. Learning is sure to
  /// converge if gamma (1 + overreach) < 1.
  double overreach(int states) const;

  bool operator==(const ProxyRegion&) const = default;
};

}  // namespace ballast
