#pragma once

#include <numeric>

#include "core/tabular/mdp.h"

namespace ballast::test {

inline std::vector<double> randomDistribution(int size, Random& random) {
  std::vector<double> weights(size);
  for (double& weight : weights) weight = -std::log(random.uniform());
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Successors are drawn evenly, their probabilities from the flat Dirichlet, and rewards from 0
/// to 1. The last `terminals` states have no actions.
inline Mdp randomMdp(int states, int actions, int successors, Random random, int terminals = 0) {
  std::vector<MdpRow> rows;
  rows.reserve(static_cast<size_t>(states) * actions * successors);
  for (int state = 0; state < states - terminals; ++state) {
    for (int action = 0; action < actions; ++action) {
      for (const double probability : randomDistribution(successors, random)) {
        rows.push_back({state, action, random.below(states), 0, probability, random.uniform()});
      }
    }
  }
  return Mdp::fromRows(std::move(rows), states);
}

}  // namespace ballast::test
