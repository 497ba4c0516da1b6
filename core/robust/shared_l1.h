#pragma once

#include "core/robust/ambiguity_set.h"

// The s-rectangular L1 set: all of a state's actions share one budget, sum_a |p_a - q_a|_1.
// Nature cannot spend it all on an action unless she knows that it comes, so the best policy may
// be random.
namespace ballast {

/// A state's outcomes, action after action. All their nominal probabilities are positive.
struct StateOutcomes {
  Numbers nominal;
  Numbers values;
  std::span<const int> starts;  ///< Where each action's outcomes begin, and lastly where they end.
};

/// Writes the action probabilities with the best worst case, and returns that worst case.
double bestAgainstSharedL1(const StateOutcomes& outcomes, double budget, std::span<double> policy);

/// Writes nature's answer to `policy`, for every outcome.
void worstSharedL1(const StateOutcomes& outcomes, double budget, Numbers policy,
                   std::span<double> worst);

}  // namespace ballast
