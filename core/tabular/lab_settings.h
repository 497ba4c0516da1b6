#pragma once

#include "core/tabular/from_data.h"
#include "core/tabular/model_free.h"
#include "core/tabular/problems.h"

namespace ballast {

enum class ProblemKind { Grid, MachineReplacement, RiverSwim, Inventory, SingleStep, Imported };
std::vector<Option> options(ProblemKind);

/// The MDP lab, as a project stores it.
struct LabSettings {
  ProblemKind problem = ProblemKind::Grid;
  GridWorld grid = {};
  std::string csv = {};  ///< The imported MDP.
  Ambiguity ambiguity = {SetKind::L1, 0.1};
  double gamma = 0.95;
  int horizon = 0;
  DataSettings data = {};
  LearningSettings learning = {};

  bool operator==(const LabSettings&) const = default;
};
/// The plain settings; the grid, the data and the learning have their own lists.
Fields fields(LabSettings& lab);
/// Throws SettingError. The imported MDP's own text is checked by `problemOf`.
void validate(LabSettings lab);

/// Throws InputError if the imported MDP is invalid, or too large to draw.
Problem problemOf(const LabSettings& lab);

/// Throws InputError if the lab cannot draw so large an MDP.
void requireDrawable(const Mdp& mdp);

}  // namespace ballast
