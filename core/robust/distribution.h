#pragma once

#include "core/base/settings.h"

namespace ballast {

/// What is believed about one parameter, as the user states it.
struct Distribution {
  enum class Kind { Uniform, Gaussian, LogNormal, LogUniform, Values };

  Kind kind = Kind::Uniform;
  bool absolute = false;  ///< Whether `low` and `high` give the ends, instead of `spread`.
  double spread = 0.2;
  double low = 0;
  double high = 0;
  double sigma = 0.1;
  std::vector<double> values = {};

  bool hasEnds() const { return kind == Kind::Uniform || kind == Kind::LogUniform; }
  bool hasSigma() const { return kind == Kind::Gaussian || kind == Kind::LogNormal; }
  bool operator==(const Distribution&) const = default;
};
std::vector<Option> options(Distribution::Kind);
Fields fields(Distribution& distribution);

/// A distribution applied to a parameter. It never leaves the parameter's valid range.
class Density {
 public:
  /// Throws SettingError, with a key of the distribution, if the two do not fit.
  Density(Distribution distribution, double nominal, Range valid);

  /// The value that a share `probability` of draws stays below.
  double quantile(double probability) const;
  /// Probability for each unit of the parameter. A list of values has none.
  double at(double value) const;
  /// The ends, or the middle 95 % where there are none.
  Range bulk() const;
  /// The values that it can take if they are few: a list in its order, or the one value of no
  /// spread.
  std::vector<double> atoms() const;
  bool isLogarithmic() const;

  const Distribution& distribution() const { return distribution_; }

 private:
  void checkEnds(Range valid) const;
  /// The normal distribution function at `value`, before truncation.
  double normalShare(double value) const;
  double standardized(double value) const;

  Distribution distribution_;
  double nominal_;
  Range ends_;
};

}  // namespace ballast
