#pragma once

#include "core/tabular/grid_world.h"

namespace ballast {

/// An MDP with what it takes to show it.
struct Problem {
  Mdp mdp;
  int start = 0;
  std::vector<std::string> actionNames = {};  ///< By action id. Without them, ids are shown.
  std::vector<std::string> stateNames = {};   ///< Likewise.
  std::optional<GridWorld> grid = {};

  std::string actionName(int pair) const;
  std::string stateName(int state) const;
};

Problem gridProblem(const GridWorld& grid);
/// A machine wears through eight states. Repairing costs, and may not work; a breakdown costs more.
Problem machineReplacement();
/// Six states in a river. Drifting left earns little; swimming right against the current earns
/// much.
Problem riverSwim();
/// A shop orders stock against an uncertain demand.
Problem inventory();
/// One choice between three bets that succeed with the same probability (Derman et al. 2018).
Problem singleStep(double success = 0.8);

}  // namespace ballast
