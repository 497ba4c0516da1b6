// The L1 and interval sets. In both, nature takes probability from the best outcomes first.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/robust/ambiguity_set.h"

namespace ballast {
namespace {

/// Takes `amount` out of `p`, from the highest values down, leaving each at least `least(i)`.
template <class Least>
void takeFromBest(Numbers values, double amount, std::span<double> p, Least least) {
  const auto take = [&](size_t i) {
    const double taken = std::min(amount, p[i] - least(i));
    p[i] -= taken;
    amount -= taken;
  };
  thread_local std::vector<double> left;
  left.assign(values.begin(), values.end());
  // A few outcomes usually suffice, and picking them out is quicker than sorting all.
  constexpr size_t kPicks = 6;
  for (size_t pick = 0; pick < std::min(kPicks, left.size()) && amount > 0; ++pick) {
    const auto best = std::max_element(left.begin(), left.end());
    take(best - left.begin());
    *best = -kInfinity;
  }
  if (amount <= 0 || left.size() <= kPicks) return;
  thread_local std::vector<int> order;
  order.resize(left.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int i) { return left[i]; });
  for (size_t rank = 0; rank + kPicks < order.size() && amount > 0; ++rank) take(order[rank]);
}

class L1Set final : public AmbiguitySet {
 public:
  explicit L1Set(double radius) : radius_(radius) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    std::ranges::copy(nominal, worst.begin());
    if (radius_ == 0) return dot(worst, values);
    const double lowestValue = rangeOnSupport(nominal, values).low;
    size_t lowest = 0;
    while (lowest + 1 < values.size() && (values[lowest] != lowestValue || nominal[lowest] == 0))
      ++lowest;
    // Moving probability counts twice: where it leaves, and where it arrives.
    const double moved = std::clamp(1 - nominal[lowest], 0.0, radius_ / 2);
    worst[lowest] += moved;
    takeFromBest(values, moved, worst, [](size_t /*i*/) { return 0.0; });
    return dot(worst, values);
  }

 private:
  double radius_;
};

/// Nature starts with every outcome at its upper bound, and removes the excess over 1.
template <class Bounds>
class IntervalSet final : public AmbiguitySet {
 public:
  explicit IntervalSet(Bounds bounds) : bounds_(std::move(bounds)) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    const auto boundsOf = [&](size_t i) {
      return nominal[i] > 0 ? bounds_(i, nominal[i]) : Range{};
    };
    double total = 0;
    for (size_t i = 0; i < worst.size(); ++i) total += worst[i] = boundsOf(i).high;
    takeFromBest(values, total - 1, worst, [&](size_t i) { return boundsOf(i).low; });
    return dot(worst, values);
  }

 private:
  Bounds bounds_;
};

template <class Bounds>
SetPointer intervalsOf(Bounds bounds) {
  return std::make_unique<IntervalSet<Bounds>>(std::move(bounds));
}

}  // namespace

SetPointer makeL1Set(double radius) { return std::make_unique<L1Set>(radius); }

SetPointer makeIntervalSet(double radius) {
  return intervalsOf([radius](size_t /*i*/, double q) {
    return Range{std::max(q - radius, 0.0), std::min(q + radius, 1.0)};
  });
}

SetPointer makeIntervalSet(std::vector<double> lower, std::vector<double> upper) {
  constexpr double kRounding = 1e-12;
  if (!std::ranges::equal(lower, upper, std::less_equal()) ||
      std::reduce(lower.begin(), lower.end()) > 1 + kRounding ||
      std::reduce(upper.begin(), upper.end()) < 1 - kRounding) {
    throw InputError("the interval set is empty: no distribution lies between lower and upper");
  }
  return intervalsOf([lower = std::move(lower), upper = std::move(upper)](size_t i, double /*q*/) {
    return Range{lower[i], upper[i]};
  });
}

}  // namespace ballast
