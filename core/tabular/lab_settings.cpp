#include "core/tabular/lab_settings.h"

#include <fmt/format.h>

#include <sstream>

#include "core/base/error.h"
#include "core/tabular/checkpoints.h"
#include "core/tabular/mdp_csv.h"

namespace ballast {

std::vector<Option> options(ProblemKind /*tag*/) {
  return {{"grid", "Grid world", "The cliff walk, or whatever you paint.", "cliff-walk"},
          {"machine-replacement", "Machine replacement",
           "Go on with a wearing machine, or pay to repair it."},
          {"river-swim", "River swim", "Drift for a little, or swim upstream for a lot."},
          {"inventory", "Inventory", "Order stock against an uncertain demand."},
          {"single-step", "Single step", "One choice between three bets."},
          {"imported", "Imported", "An MDP from a CSV file."}};
}

Fields fields(LabSettings& lab) {
  Fields all = fields(lab.ambiguity);
  all.insert(all.begin(), {"problem", "Problem", choice(lab.problem), {}, "", "The MDP to study."});
  all.push_back({"gamma", "Discount γ", &lab.gamma, {0, 1}, "", "At 1 it needs a horizon."});
  all.push_back({"horizon", "Horizon", &lab.horizon, {0, 1e5}, "steps", "0 for an infinite one."});
  return all;
}

void validate(LabSettings lab) {
  validate(fields(lab));
  makeSet(lab.ambiguity);
  if (lab.gamma > kLargestDiscount && lab.horizon == 0)
    throw SettingError("gamma", "at 1 it needs a horizon");
  if (lab.problem == ProblemKind::Imported && lab.csv.empty())
    throw SettingError("problem", "no MDP has been imported yet");
  underKey("grid", [&] { validate(lab.grid); });
  underKey("data", [&] { validate(fields(lab.data)); });
  underKey("learning", [&] { validate(fields(lab.learning)); });
}

void requireDrawable(const Mdp& mdp) {
  constexpr int kStates = GridWorld::kLargestSide * GridWorld::kLargestSide;
  constexpr size_t kOutcomes = 100'000;
  if (mdp.stateCount() <= kStates && mdp.next.size() <= kOutcomes) return;
  throw InputError(fmt::format(
      "the lab shows up to {} states and {} rows; `ballast-cli solve` takes larger MDPs", kStates,
      kOutcomes));
}

Problem problemOf(const LabSettings& lab) {
  switch (lab.problem) {
    case ProblemKind::Grid: return gridProblem(lab.grid);
    case ProblemKind::MachineReplacement: return machineReplacement();
    case ProblemKind::RiverSwim: return riverSwim();
    case ProblemKind::Inventory: return inventory();
    case ProblemKind::SingleStep: return singleStep();
    case ProblemKind::Imported: break;
  }
  std::istringstream text(lab.csv);
  Problem problem = {readMdp(text, "the imported MDP")};
  requireDrawable(problem.mdp);
  problem.start = nonTerminalStates(problem.mdp).front();
  return problem;
}

}  // namespace ballast
