#include "core/robust/robustness.h"

#include <algorithm>

namespace ballast {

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
       "1 - lambda for a minimum, as in the thesis, and 1 otherwise.",
       branches && settings.kind != Robustness::WorstCase},
      {"worst_share",
       "Worst share",
       &settings.worstShare,
       {0.001, 1},
       "",
       "The share of the models that CVaR averages over.",
       settings.kind == Robustness::Cvar},
  };
}

double natureValue(Backup backup, std::span<double> returns, double worstShare) {
  if (backup == Backup::Minimum) return std::ranges::min(returns);
  const auto count = static_cast<double>(returns.size());
  double models = count;
  if (backup == Backup::MeanOfWorstShare) {
    std::ranges::sort(returns);
    models *= worstShare;
  }
  // Summing differences from the first keeps the mean of equal returns exact.
  double sum = 0;
  double left = models;
  for (const double value : returns) {
    sum += std::clamp(left--, 0.0, 1.0) * (value - returns.front());
  }
  return returns.front() + sum / models;
}

}  // namespace ballast
