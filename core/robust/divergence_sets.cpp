// The relative-entropy and likelihood sets (Nilim and El Ghaoui 2005; Iyengar 2005). In both, the
// worst case tilts the nominal distribution towards low values. One number, the tilt, is searched
// for until the divergence equals the radius.
#include <algorithm>
#include <cmath>

#include "core/robust/ambiguity_set.h"

namespace ballast {
namespace {

/// The divergence at one tilt, and its derivative by the tilt's logarithm.
struct Divergence {
  double value;
  double slope;
};

/// p ~ q exp(-tilt u), for values u scaled to [0, 1].
struct Entropy {
  static Divergence tilted(Numbers q, Numbers u, double tilt, std::span<double> p) {
    double total = 0;
    double mean = 0;
    double meanSquare = 0;
    for (size_t i = 0; i < q.size(); ++i) {
      p[i] = u[i] > 0 ? q[i] * std::exp(-tilt * u[i]) : q[i];
      total += p[i];
      mean += p[i] * u[i];
      meanSquare += p[i] * u[i] * u[i];
    }
    for (double& probability : p) probability /= total;
    mean /= total;
    return {-tilt * mean - std::log(total), tilt * tilt * (meanSquare / total - mean * mean)};
  }
};

/// p ~ q / (1 + tilt u).
struct Likelihood {
  static Divergence tilted(Numbers q, Numbers u, double tilt, std::span<double> p) {
    double total = 0;
    double totalSquare = 0;
    double logs = 0;
    for (size_t i = 0; i < q.size(); ++i) {
      const double weight = 1 / (1 + tilt * u[i]);
      total += p[i] = q[i] * weight;
      totalSquare += p[i] * weight;
      if (u[i] > 0) logs += q[i] * std::log1p(tilt * u[i]);
    }
    for (double& probability : p) probability /= total;
    return {logs + std::log(total), totalSquare / total - total};
  }
};

template <class Kind>
class DivergenceSet final : public AmbiguitySet {
 public:
  explicit DivergenceSet(double radius) : radius_(radius) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    const Range range = rangeOnSupport(nominal, values);
    const double width = range.high - range.low;
    std::ranges::copy(nominal, worst.begin());
    if (radius_ == 0 || width == 0) return dot(worst, values);
    thread_local std::vector<double> scaled;
    scaled.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i)
      scaled[i] = nominal[i] > 0 ? (values[i] - range.low) / width : 0;
    search(nominal, scaled, worst);
    return range.low + width * dot(worst, scaled);
  }

 private:
  /// Newton's method on the logarithms of tilt and divergence, where the curve is nearly straight.
  /// A step that would leave the bracket, or swing to and fro in it, bisects it instead.
  void search(Numbers q, Numbers u, std::span<double> p) const {
    constexpr double kSteepest = 80;  // by then, all that can move has moved
    const double mean = dot(q, u);
    double variance = 0;
    for (size_t i = 0; i < q.size(); ++i) variance += q[i] * (u[i] - mean) * (u[i] - mean);
    // For small radii, both divergences are tilt^2 variance / 2.
    const double guess = std::sqrt(2 * radius_ / variance);
    double logTilt = std::min(std::log(guess), 3.0);
    // Neither divergence exceeds tilt^2 / 8, by Hoeffding's lemma.
    Range bracket = {std::min(logTilt, std::log(8 * radius_) / 2), kSteepest};
    double lastMiss = kInfinity;
    for (int step = 0; step < 200; ++step) {
      const Divergence at = Kind::tilted(q, u, std::exp(logTilt), p);
      // A tilt this slight is exact already, and its divergence would drown in rounding.
      if (guess < 1e-7) return;
      const bool inside = at.value < radius_;
      (inside ? bracket.low : bracket.high) = logTilt;
      // The worst value changes by about the miss over the tilt.
      if (std::abs(at.value - radius_) <= 1e-12 * radius_ + 2e-15 ||
          bracket.high - bracket.low < 1e-13 || (inside && dot(p, u) < 1e-17)) {
        return;
      }
      const double miss = std::log(radius_ / at.value);
      const double next = logTilt + miss * at.value / at.slope;
      const bool progresses =
          next > bracket.low && next < bracket.high && std::abs(miss) < lastMiss / 2;
      logTilt =
          progresses ? next : std::min((bracket.low + bracket.high) / 2, bracket.low + 2 + step);
      lastMiss = progresses ? std::abs(miss) : kInfinity;
    }
  }

  double radius_;
};

}  // namespace

SetPointer makeEntropySet(double radius) {
  return std::make_unique<DivergenceSet<Entropy>>(radius);
}
SetPointer makeLikelihoodSet(double radius) {
  return std::make_unique<DivergenceSet<Likelihood>>(radius);
}

}  // namespace ballast
