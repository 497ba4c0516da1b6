#include "core/robust/ambiguity_set.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"

namespace ballast {
namespace {

class FiniteSet final : public AmbiguitySet {
 public:
  explicit FiniteSet(ModelsFor models) : models_(std::move(models)) {}

  double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const override {
    const std::vector<std::vector<double>> models = models_(nominal);
    if (models.empty()) throw InputError("the set of models is empty");
    const auto lowest =
        std::ranges::min_element(models, {}, [&](const auto& model) { return dot(model, values); });
    std::ranges::copy(*lowest, worst.begin());
    return dot(worst, values);
  }

 private:
  ModelsFor models_;
};

MatrixFor diagonal(const std::function<double(double)>& entryFor) {
  return [entryFor](Numbers nominal) {
    std::vector<double> matrix(nominal.size() * nominal.size());
    for (size_t i = 0; i < nominal.size(); ++i)
      matrix[i * (nominal.size() + 1)] = nominal[i] > 0 ? entryFor(nominal[i]) : 1;
    return matrix;
  };
}

/// The nominal model, and for each outcome one that moves a share of all probability to it.
ModelsFor tilted(double share) {
  return [share](Numbers nominal) {
    std::vector<std::vector<double>> models = {{nominal.begin(), nominal.end()}};
    for (size_t i = 0; i < nominal.size() && share > 0; ++i) {
      if (nominal[i] == 0) continue;
      std::vector<double>& model = models.emplace_back(nominal.begin(), nominal.end());
      for (double& probability : model) probability *= 1 - share;
      model[i] += share;
    }
    return models;
  };
}

}  // namespace

double dot(Numbers a, Numbers b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

Range rangeOnSupport(Numbers nominal, Numbers values) {
  Range range = {kInfinity, -kInfinity};
  for (size_t i = 0; i < values.size(); ++i) {
    if (nominal[i] > 0) range = {std::min(range.low, values[i]), std::max(range.high, values[i])};
  }
  return range;
}

SetPointer makeFiniteSet(ModelsFor models) {
  return std::make_unique<FiniteSet>(std::move(models));
}

std::vector<Option> options(SetKind /*tag*/) {
  return {
      {"l1", "L1", "Nature moves up to half the radius of probability."},
      {"interval", "Interval", "Each probability moves by up to the radius."},
      {"kl", "Relative entropy", "KL(p || nominal) is at most the radius.", "entropy"},
      {"likelihood", "Likelihood", "KL(nominal || p) is at most the radius."},
      {"ellipsoid", "Ellipsoid", "The Euclidean distance from the nominal is at most the radius."},
      {"parallelepiped", "Parallelepiped",
       "L1, with each change divided by the root of its nominal probability."},
      {"finite", "Finite set",
       "One model for each outcome, which gets the radius's share of all probability."}};
}

std::vector<Option> options(Rectangularity /*tag*/) {
  return {
      {"sa", "Each action", "Nature has the whole radius against every action."},
      {"s", "Each state", "A state's actions share the radius, so it can pay to act at random."}};
}

Fields fields(Ambiguity& ambiguity) {
  return {{"ambiguity",
           "Ambiguity set",
           choice(ambiguity.kind),
           {},
           "",
           "The shape of what nature may choose from."},
          {"radius",
           "Radius",
           &ambiguity.radius,
           {0, 1e9},
           "",
           "The set's size. At 0 it holds only the nominal model."},
          {"rectangular",
           "Budget for",
           choice(ambiguity.rectangular),
           {},
           "",
           "Whether the radius is for each state and action, or, with L1 only, for each state.",
           ambiguity.kind == SetKind::L1}};
}

SetPointer makeSet(Ambiguity ambiguity) {
  validate(fields(ambiguity));
  if (ambiguity.rectangular == Rectangularity::State && ambiguity.kind != SetKind::L1) {
    throw SettingError("rectangular", "only the l1 set can be s-rectangular");
  }
  const double radius = ambiguity.radius;
  // A matrix cannot express a radius of 0, and every kind is the same there.
  switch (radius < 1e-100 ? SetKind::L1 : ambiguity.kind) {
    case SetKind::L1: return makeL1Set(radius);
    case SetKind::Interval: return makeIntervalSet(radius);
    case SetKind::Entropy: return makeEntropySet(radius);
    case SetKind::Likelihood: return makeLikelihoodSet(radius);
    case SetKind::Ellipsoid:
      return makeEllipsoidSet(diagonal([=](double /*q*/) { return 1 / (radius * radius); }));
    case SetKind::Parallelepiped:
      return makeParallelepipedSet(diagonal([=](double q) { return 1 / (radius * std::sqrt(q)); }));
    case SetKind::Finite: break;
  }
  return makeFiniteSet(tilted(std::min(radius, 1.0)));
}

}  // namespace ballast
