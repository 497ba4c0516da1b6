#pragma once

#include <limits>
#include <memory>
#include <span>

#include "core/base/settings.h"

namespace ballast {

using Numbers = std::span<const double>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The distributions that nature may put in place of a nominal one. No set lets her reach an
/// outcome whose nominal probability is zero. A set is constant, so threads may share it.
class AmbiguitySet {
 public:
  virtual ~AmbiguitySet() = default;

  /// Writes to `worst` the distribution p of the set with the least p . values, and returns that.
  virtual double worstCase(Numbers nominal, Numbers values, std::span<double> worst) const = 0;
};
using SetPointer = std::unique_ptr<const AmbiguitySet>;

/// A square matrix, row by row, for the nominal distribution given.
using MatrixFor = std::function<std::vector<double>(Numbers nominal)>;
/// A list of distributions for the nominal one given.
using ModelsFor = std::function<std::vector<std::vector<double>>(Numbers nominal)>;

// With q the nominal distribution:

/// sum |p - q| <= radius.
SetPointer makeL1Set(double radius);
/// |p - q| <= radius for each outcome.
SetPointer makeIntervalSet(double radius);
/// lower <= p <= upper. Throws InputError if no distribution fits between them.
SetPointer makeIntervalSet(std::vector<double> lower, std::vector<double> upper);
/// KL(p || q) <= radius.
SetPointer makeEntropySet(double radius);
/// KL(q || p) <= radius: the data q are at most this much less likely under p, in logarithms.
SetPointer makeLikelihoodSet(double radius);
/// (p - q)' M (p - q) <= 1, for a positive semidefinite M.
SetPointer makeEllipsoidSet(MatrixFor matrix);
/// sum |M (p - q)| <= 1.
SetPointer makeParallelepipedSet(MatrixFor matrix);
/// One of the models.
SetPointer makeFiniteSet(ModelsFor models);

enum class SetKind { L1, Interval, Entropy, Likelihood, Ellipsoid, Parallelepiped, Finite };
std::vector<Option> options(SetKind);

enum class Rectangularity { StateAction, State };
std::vector<Option> options(Rectangularity);

/// A kind of set, sized by one number. Each of these holds the nominal distribution.
struct Ambiguity {
  SetKind kind = SetKind::L1;
  double radius = 0;
  Rectangularity rectangular = Rectangularity::StateAction;

  bool operator==(const Ambiguity&) const = default;
};
Fields fields(Ambiguity& ambiguity);

/// Throws SettingError if the settings do not fit together.
SetPointer makeSet(Ambiguity ambiguity);

double dot(Numbers a, Numbers b);
/// The lowest and highest of the values that have a nominal probability.
Range rangeOnSupport(Numbers nominal, Numbers values);

}  // namespace ballast
