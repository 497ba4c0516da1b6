#include "core/tabular/proxy_region.h"

#include <Eigen/Core>

namespace ballast {

std::vector<Option> options(Ball /*tag*/) {
  return {{"l2", "L2 ball", "", "ellipsoid"}, {"l1", "L1 ball", "", "parallelepiped"}};
}

double ProxyRegion::penalty(Numbers values, std::span<double> minimiser) const {
  const Eigen::Map<const Eigen::ArrayXd> v(values.data(), std::ssize(values));
  Eigen::Map<Eigen::ArrayXd> x(minimiser.data(), std::ssize(minimiser));
  x.setZero();
  if (radius == 0) return 0;
  if (ball == Ball::L2) {
    const double mean = v.mean();
    const double length = (v - mean).matrix().norm();
    if (x.size() > 0 && length > 0) x = -radius * (v - mean) / length;
    return -radius * length;
  }
  Eigen::Index lowest = 0;
  Eigen::Index highest = 0;
  const double width = v.maxCoeff(&highest) - v.minCoeff(&lowest);
  if (x.size() > 0) {
    x[lowest] += radius / 2;
    x[highest] -= radius / 2;
  }
  return -radius * width / 2;
}

double ProxyRegion::overreach(int states) const {
  return ball == Ball::L1 ? radius : radius * std::sqrt(states);
}

}  // namespace ballast
