#include "core/robust/distribution.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/normal.hpp>

#include "core/base/error.h"

namespace ballast {

using enum Distribution::Kind;

std::vector<Option> options(Distribution::Kind /*tag*/) {
  return {{"uniform", "Uniform", "Equally likely between two ends."},
          {"gaussian", "Gaussian", "A bell around the nominal value.", "normal"},
          {"log-normal", "Log-normal", "A bell in the logarithm: half is as likely as double.",
           "lognormal"},
          {"log-uniform", "Log-uniform", "Each factor of ten between two ends is equally likely.",
           "loguniform"},
          {"values", "List of values", "A few values, equally likely.", "list"}};
}

Fields fields(Distribution& d) {
  constexpr Range kAny = {0, 1e9};
  const bool given = d.hasEnds() && d.absolute;
  return {
      {"kind", "Kind", choice(d.kind), {}, "", "The shape of the distribution."},
      {"spread",
       "Spread",
       &d.spread,
       {0, 100},
       "",
       "Uniform and log-uniform: the ends are this share below and above the nominal value.",
       d.hasEnds() && !d.absolute},
      {"low", "Low end", &d.low, kAny, "", "In the parameter's unit, instead of a spread.", given},
      {"high", "High end", &d.high, kAny, "", "In the parameter's unit.", given},
      {"sigma",
       "Sigma",
       &d.sigma,
       {0, 10},
       "",
       "Gaussian: the deviation as a share of the nominal value. Log-normal: of the logarithm.",
       d.hasSigma()},
      {"values", "Values", &d.values, kAny, "", "In the parameter's unit.", d.kind == Values},
  };
}

Density::Density(Distribution distribution, double nominal, Range valid)
    : distribution_(std::move(distribution)), nominal_(nominal), ends_(valid) {
  Distribution& d = distribution_;
  validate(fields(d));
  if (d.kind == Values) {
    if (d.values.empty()) throw SettingError("values", "needs at least one value");
    for (const double value : d.values) requireWithin("values", value, valid);
    ends_ = {std::ranges::min(d.values), std::ranges::max(d.values)};
    return;
  }
  if (nominal == 0 && !(d.hasEnds() && d.absolute)) {
    throw SettingError(d.hasEnds() ? "spread" : "sigma",
                       "is relative to the nominal value, which is 0; use a uniform distribution "
                       "with low and high");
  }
  if (d.hasSigma() && d.sigma == 0) ends_ = {nominal, nominal};
  if (!d.hasEnds()) return;
  ends_ =
      d.absolute ? Range{d.low, d.high} : Range{nominal * (1 - d.spread), nominal * (1 + d.spread)};
  checkEnds(valid);
}

void Density::checkEnds(Range valid) const {
  const bool relative = !distribution_.absolute;
  if (relative && !(valid.contains(ends_.low) && valid.contains(ends_.high))) {
    throw SettingError(
        "spread", fmt::format("{} reaches from {:.4g} to {:.4g}, but the parameter must stay "
                              "between {} and {}",
                              distribution_.spread, ends_.low, ends_.high, valid.low, valid.high));
  }
  requireWithin("low", ends_.low, valid);
  requireWithin("high", ends_.high, {ends_.low, valid.high});
  if (isLogarithmic() && ends_.low <= 0) {
    throw SettingError(relative ? "spread" : "low", "a log-uniform distribution cannot reach 0");
  }
}

bool Density::isLogarithmic() const {
  return distribution_.kind == LogUniform || distribution_.kind == LogNormal;
}

double Density::standardized(double value) const {
  const double ratio = value / nominal_;
  return (isLogarithmic() ? std::log(ratio) : ratio - 1) / distribution_.sigma;
}

double Density::normalShare(double value) const {
  return cdf(boost::math::normal(), standardized(value));
}

double Density::quantile(double probability) const {
  if (ends_.low == ends_.high) return ends_.low;
  const Distribution& d = distribution_;
  double value = 0;
  if (d.kind == Values) {
    const auto index = static_cast<size_t>(probability * static_cast<double>(d.values.size()));
    std::vector<double> ascending = d.values;
    std::ranges::sort(ascending);
    value = ascending[std::min(index, ascending.size() - 1)];
  } else if (d.kind == Uniform) {
    value = std::lerp(ends_.low, ends_.high, probability);
  } else if (d.kind == LogUniform) {
    value = ends_.low * std::pow(ends_.high / ends_.low, probability);
  } else {
    // Truncated, not clipped: no draws pile up at the edge of the valid range.
    const double share = std::lerp(normalShare(ends_.low), normalShare(ends_.high), probability);
    const double offset =
        d.sigma * boost::math::quantile(boost::math::normal(), std::clamp(share, 1e-15, 1 - 1e-15));
    value = nominal_ * (d.kind == LogNormal ? std::exp(offset) : 1 + offset);
  }
  return std::clamp(value, ends_.low, ends_.high);
}

double Density::at(double value) const {
  if (!ends_.contains(value) || !atoms().empty()) return 0;
  if (distribution_.kind == Uniform) return 1 / (ends_.high - ends_.low);
  if (distribution_.kind == LogUniform) return 1 / (value * std::log(ends_.high / ends_.low));
  if (isLogarithmic() && value == 0) return 0;
  const double stretch = distribution_.sigma * (isLogarithmic() ? value : nominal_);
  return pdf(boost::math::normal(), standardized(value)) / stretch /
         (normalShare(ends_.high) - normalShare(ends_.low));
}

Range Density::bulk() const {
  return distribution_.hasSigma() ? Range{quantile(0.025), quantile(0.975)} : ends_;
}

std::vector<double> Density::atoms() const {
  if (distribution_.kind == Values) return distribution_.values;
  return ends_.low == ends_.high ? std::vector{ends_.low} : std::vector<double>{};
}

}  // namespace ballast
