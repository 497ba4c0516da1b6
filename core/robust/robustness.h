#pragma once

#include <map>
#include <span>

#include "core/robust/distribution.h"

// Robustness is one concept that every learner shares. It says which model a rollout follows, and
// how the one-step returns of several models become one backup.
namespace ballast {

enum class Robustness {
  Nominal,
  Randomized,
  Robust,
  WorstCase,
  RobustRandomized,
  SoftRobust,
  Cvar
};
std::vector<Option> options(Robustness);

enum class Follows { NominalModel, RandomModel, WorstModel };
enum class Backup { ObservedStep, Minimum, Mean, MeanOfWorstShare };

Follows followedModel(Robustness robustness);
Backup backupOf(Robustness robustness);

enum class Redraw { Step, Episode };
std::vector<Option> options(Redraw);

enum class Weighting { Uniform, Given, Dirichlet };
std::vector<Option> options(Weighting);

/// The distribution of each uncertain parameter, by name.
using Uncertainty = std::map<std::string, Distribution>;

struct RobustnessSettings {
  Robustness kind = Robustness::Nominal;
  Redraw redraw = Redraw::Step;
  int models = 16;
  std::optional<double> pessimism = {};
  double worstShare = 0.25;
  Weighting weighting = Weighting::Uniform;
  std::vector<double> weights = {};
  double concentration = 1;
  Uncertainty uncertainty = {};

  bool operator==(const RobustnessSettings&) const = default;
};
/// All but the uncertainty. The learner says what pessimism it uses if none is set.
Fields fields(RobustnessSettings& settings, double defaultPessimism);

/// What nature makes of the one-step returns of several models.
struct Nature {
  Backup backup = Backup::Minimum;
  double worstShare = 1;
  std::vector<double> weights = {};  ///< One for each model, in any unit. None means equal ones.

  double value(std::span<const double> returns) const;
  /// The share that each model has in that value.
  std::vector<double> shares(std::span<const double> returns) const;
};

/// Nature over `count` models, for the training with this seed. Throws SettingError if the given
/// weights do not match the models.
Nature natureOf(const RobustnessSettings& settings, size_t count, uint32_t seed);

/// The one-step return that a learner backs up: the observed one, moved towards nature's.
/// A pessimism of 1 is the robust Bellman backup.
inline double pessimisticReturn(double observed, double natures, double pessimism) {
  return observed + pessimism * (natures - observed);
}

}  // namespace ballast
