#include "core/robust/robustness.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <numeric>

#include "core/base/error.h"
#include "core/base/random.h"

namespace ballast {
namespace {

bool usesWeights(Robustness kind) {
  return kind == Robustness::SoftRobust || kind == Robustness::Cvar;
}

/// Calls `take(model, weight)` for each model that counts in a mean, and returns the weights' sum.
template <class Take>
double forEachCounted(const Nature& nature, std::span<const double> returns, Take take) {
  const auto weightOf = [&](size_t k) { return nature.weights.empty() ? 1 : nature.weights[k]; };
  thread_local std::vector<size_t> order;
  order.resize(returns.size());
  std::iota(order.begin(), order.end(), 0);
  double total = 0;
  for (const size_t k : order) total += weightOf(k);
  if (nature.backup == Backup::MeanOfWorstShare) {
    std::ranges::sort(order, {}, [&](size_t k) { return returns[k]; });
    total *= nature.worstShare;
  }
  double left = total;
  for (const size_t k : order) {
    take(k, std::clamp(left, 0.0, weightOf(k)));
    left -= weightOf(k);
  }
  return total;
}

}  // namespace

std::vector<Option> options(Robustness /*tag*/) {
  return {
      {"nominal", "Nominal", "Trains on the nominal model alone."},
      {"randomized", "Domain randomisation", "Follows a model drawn at random (PPO-DR).",
       "randomised"},
      {"robust", "Robust (RMDP)", "Follows the nominal model, and backs up the worst (PPO-RMDP)."},
      {"worst-case", "Worst-case rollouts", "Follows the worst model, and backs it up."},
      {"robust-randomized", "Robust and randomised",
       "Follows a model drawn at random, and backs up the worst.", "robust-randomised"},
      {"soft-robust", "Soft-robust", "Follows the nominal model, and backs up the models' mean."},
      {"cvar", "CVaR", "Follows the nominal model, and backs up the mean of the worst share."}};
}

std::vector<Option> options(Redraw /*tag*/) {
  return {{"step", "Every step"}, {"episode", "Every episode"}};
}

std::vector<Option> options(Weighting /*tag*/) {
  return {{"uniform", "Equal", "Every model counts the same."},
          {"given", "Given", "One weight for each model, in the models' order."},
          {"dirichlet", "Dirichlet", "Drawn once for each seed, as Derman et al. do."}};
}

Follows followedModel(Robustness robustness) {
  switch (robustness) {
    case Robustness::Randomized:
    case Robustness::RobustRandomized: return Follows::RandomModel;
    case Robustness::WorstCase: return Follows::WorstModel;
    default: return Follows::NominalModel;
  }
}

Backup backupOf(Robustness robustness) {
  switch (robustness) {
    case Robustness::Nominal:
    case Robustness::Randomized: return Backup::ObservedStep;
    case Robustness::SoftRobust: return Backup::Mean;
    case Robustness::Cvar: return Backup::MeanOfWorstShare;
    default: return Backup::Minimum;
  }
}

Fields fields(RobustnessSettings& settings, double defaultPessimism) {
  const bool branches = backupOf(settings.kind) != Backup::ObservedStep;
  return {
      {"robustness",
       "Robustness",
       choice(settings.kind),
       {},
       "",
       "Which model training follows, and what it backs up."},
      {"redraw",
       "Redraw",
       choice(settings.redraw),
       {},
       "",
       "When randomisation draws a new model.",
       followedModel(settings.kind) == Follows::RandomModel},
      {"models",
       "Models",
       &settings.models,
       {1, 1000},
       "",
       "How many models each backup compares. The thesis uses 100.",
       branches},
      {"pessimism",
       "Pessimism",
       Automatic{&settings.pessimism, defaultPessimism},
       {0, 1},
       "",
       "How far a backup moves from the observed step to nature's choice. Automatic is "
       "1 - lambda for PPO's minimum, as in the thesis, and 1 otherwise.",
       branches && settings.kind != Robustness::WorstCase},
      {"worst_share",
       "Worst share",
       &settings.worstShare,
       {0.001, 1},
       "",
       "The share of the models that CVaR averages over.",
       settings.kind == Robustness::Cvar},
      {"weighting",
       "Model weights",
       choice(settings.weighting),
       {},
       "",
       "How much each model counts in a mean.",
       usesWeights(settings.kind)},
      {"weights",
       "Weights",
       &settings.weights,
       {0, 1e9},
       "",
       "One for each model. They need not sum to 1. Lists of values keep their order, and the "
       "task's later parameter changes fastest.",
       usesWeights(settings.kind) && settings.weighting == Weighting::Given},
      {"concentration",
       "Concentration",
       &settings.concentration,
       {0.05, 1e6},
       "",
       "Of the Dirichlet distribution. At 1 all weightings are equally likely; more makes them "
       "more even.",
       usesWeights(settings.kind) && settings.weighting == Weighting::Dirichlet},
  };
}

double Nature::value(std::span<const double> returns) const {
  if (backup == Backup::Minimum) return std::ranges::min(returns);
  // Summing differences from the first keeps the mean of equal returns exact.
  double sum = 0;
  const double total = forEachCounted(*this, returns, [&](size_t k, double weight) {
    sum += weight * (returns[k] - returns.front());
  });
  return returns.front() + sum / total;
}

std::vector<double> Nature::shares(std::span<const double> returns) const {
  std::vector<double> all(returns.size());
  if (backup == Backup::Minimum) {
    all[std::ranges::min_element(returns) - returns.begin()] = 1;
    return all;
  }
  const double total =
      forEachCounted(*this, returns, [&](size_t k, double weight) { all[k] = weight; });
  for (double& share : all) share /= total;
  return all;
}

Nature natureOf(const RobustnessSettings& settings, size_t count, uint32_t seed) {
  Nature nature = {backupOf(settings.kind), settings.worstShare};
  if (!usesWeights(settings.kind) || settings.weighting == Weighting::Uniform) return nature;
  if (settings.weighting == Weighting::Dirichlet) {
    // Independent gamma draws are Dirichlet once they are divided by their sum.
    Random random(seed, Purpose::ModelWeights);
    boost::random::gamma_distribution<double> gamma(settings.concentration);
    while (nature.weights.size() < count) nature.weights.push_back(gamma(random));
    return nature;
  }
  if (settings.weights.size() != count) {
    throw SettingError("weights",
                       fmt::format("lists {} weights, but there are {} models; give {}, or set "
                                   "weighting to \"uniform\" or \"dirichlet\"",
                                   settings.weights.size(), count, count));
  }
  if (std::ranges::max(settings.weights) == 0) throw SettingError("weights", "cannot all be 0");
  nature.weights = settings.weights;
  return nature;
}

}  // namespace ballast
