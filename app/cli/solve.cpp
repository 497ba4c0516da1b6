#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "core/base/parallel.h"
#include "core/base/table.h"
#include "core/tabular/dynamic_programming.h"
#include "core/tabular/mdp_csv.h"

namespace ballast::cli {
namespace {

Ambiguity ambiguityOf(const SolveArguments& arguments) {
  Ambiguity ambiguity = {.radius = arguments.radius.value_or(0)};
  underKey("rectangular", [&] { choice(ambiguity.rectangular).select(arguments.rectangular); });
  if (arguments.ambiguity.empty()) {
    if (ambiguity.radius != 0)
      throw SettingError("radius", "needs --ambiguity, to say of which set");
    return ambiguity;
  }
  underKey("ambiguity", [&] { choice(ambiguity.kind).select(arguments.ambiguity); });
  if (!arguments.radius) throw SettingError("radius", "is needed with --ambiguity");
  if (ambiguity.radius < 0) throw SettingError("radius", "a negative radius makes the set empty");
  return ambiguity;
}

void print(const Mdp& mdp, const Solution& solution, bool withProbabilities) {
  std::vector<int> actions;
  if (withProbabilities) actions = mdp.actionId;
  std::ranges::sort(actions);
  actions.erase(std::unique(actions.begin(), actions.end()), actions.end());
  std::vector<Entry> row = {"state", "value", "action"};
  for (const int action : actions) row.emplace_back(fmt::format("probability_{}", action));
  std::string csv;
  appendCsvRow(csv, row);
  for (int state = 0; state < mdp.stateCount(); ++state) {
    const int likeliest = likeliestPair(mdp, solution.policy, state);
    row = {state, solution.values[state], likeliest < 0 ? -1 : mdp.actionId[likeliest]};
    row.resize(3 + actions.size(), 0);
    for (int pair = mdp.firstPair[state]; withProbabilities && pair < mdp.firstPair[state + 1];
         ++pair) {
      row[3 + (std::ranges::lower_bound(actions, mdp.actionId[pair]) - actions.begin())] =
          solution.policy[pair];
    }
    appendCsvRow(csv, row);
  }
  fmt::print("{}", csv);
}

void solveAndPrint(const SolveArguments& arguments) {
  const Ambiguity ambiguity = ambiguityOf(arguments);
  requireWithin("tolerance", arguments.tolerance, {1e-15, 1e15});
  const auto solveFor = [&](const Mdp& mdp) {
    const Bellman bellman(mdp, ambiguity, arguments.gamma);
    return arguments.horizon
               ? solveFiniteHorizon(bellman, *arguments.horizon)
               : solveInfiniteHorizon(bellman, Solution::start(mdp), {arguments.tolerance});
  };
  solveFor(Mdp::fromRows({}, 1));  // refuses bad options before a large file is read

  const Mdp mdp = loadMdp(arguments.file);
  const Solution solution = solveFor(mdp);
  if (solution.error > arguments.tolerance) {
    throw SettingError(
        "tolerance",
        fmt::format("values of this size can only be certified to {:.2g} in double precision; "
                    "ask for more than that",
                    solution.error));
  }
  print(mdp, solution, ambiguity.rectangular == Rectangularity::State);
}

}  // namespace

void solve(const SolveArguments& arguments) {
  try {
    withThreads(arguments.threads, [&] { solveAndPrint(arguments); });
  } catch (const SettingError& error) {
    throw InputError(std::string("--") + error.what());
  }
}

}  // namespace ballast::cli
