#pragma once

#include "core/tabular/mdp.h"

// The soft-robust actor-critic, SR-AC, and its two neighbours (Derman et al. 2018). All three act
// in the nominal model and maximise average reward. They differ only in the TD error.
namespace ballast {

enum class Attitude {
  Aggressive,  ///< Believes the step that it saw.
  SoftRobust,  ///< Averages over the models, by their weights.
  Robust,      ///< Takes the worst model.
};

/// Models with the nominal MDP's outcomes, and other probabilities.
struct WeightedModels {
  std::vector<Mdp> models;
  std::vector<double> weights;
};

/// The five models of the single-step experiment.
WeightedModels singleStepModels();

/// r + V(s') as the attitude sees it. A terminal state leads back to `start`.
double targetOf(Attitude attitude, const Mdp& nominal, const WeightedModels& set, int pair,
                int observedOutcome, Numbers values, int start);

/// The policy after every hundredth of the steps, and before the first.
std::vector<TabularPolicy> trainActorCritic(Attitude attitude, const Mdp& nominal,
                                            const WeightedModels& set, int start, int steps,
                                            uint32_t seed);

}  // namespace ballast
