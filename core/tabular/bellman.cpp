#include "core/tabular/bellman.h"

#include <algorithm>

#include "core/robust/shared_l1.h"

namespace ballast {
namespace {

StateOutcomes outcomesOf(const Bellman& bellman, int state, Numbers values) {
  const Mdp& mdp = bellman.mdp();
  const int first = mdp.firstOutcomeOfState(state);
  thread_local std::vector<int> starts;
  starts.clear();
  for (int pair = mdp.firstPair[state]; pair <= mdp.firstPair[state + 1]; ++pair) {
    starts.push_back(mdp.firstOutcome[pair] - first);
  }
  return {Numbers(mdp.probability).subspan(first, starts.back()),
          bellman.returnsOf(first, first + starts.back(), values), starts};
}

}  // namespace

Bellman::Bellman(const Mdp& mdp, const Ambiguity& ambiguity, double gamma)
    : mdp_(mdp), ambiguity_(ambiguity), gamma_(gamma), set_(makeSet(ambiguity)) {
  requireWithin("gamma", gamma, {0, 1});
}

Numbers Bellman::returnsOf(int first, int end, Numbers values) const {
  thread_local std::vector<double> returns;
  returns.resize(end - first);
  for (int i = first; i < end; ++i)
    returns[i - first] = mdp_.reward[i] + gamma_ * values[mdp_.next[i]];
  return returns;
}

double Bellman::improve(int state, Numbers values, TabularPolicy& policy) const {
  const StateOutcomes outcomes = outcomesOf(*this, state, values);
  const std::span<double> own =
      std::span(policy).subspan(mdp_.firstPair[state], mdp_.actionCount(state));
  if (sharesBudget()) return bestAgainstSharedL1(outcomes, ambiguity_.radius, own);

  thread_local std::vector<double> worst;
  worst.resize(outcomes.values.size());
  const auto part = [&](auto all, size_t action) {
    return all.subspan(outcomes.starts[action],
                       outcomes.starts[action + 1] - outcomes.starts[action]);
  };
  const auto robustValue = [&](size_t action) {
    return set_->worstCase(part(outcomes.nominal, action), part(outcomes.values, action),
                           part(std::span(worst), action));
  };
  const size_t previous = std::ranges::max_element(own) - own.begin();
  size_t best = previous;
  double bestValue = robustValue(previous);
  for (size_t action = 0; action < own.size(); ++action) {
    // Nature can only lower a value, so an action that loses without her is never worked out.
    if (action == previous ||
        dot(part(outcomes.nominal, action), part(outcomes.values, action)) <= bestValue)
      continue;
    if (const double value = robustValue(action); value > bestValue)
      std::tie(best, bestValue) = std::pair(action, value);
  }
  std::ranges::fill(own, 0.0);
  own[best] = 1;
  return bestValue;
}

void Bellman::answer(int state, Numbers values, const TabularPolicy& policy,
                     std::span<double> worst) const {
  const int firstPair = mdp_.firstPair[state];
  if (sharesBudget()) {
    return worstSharedL1(outcomesOf(*this, state, values), ambiguity_.radius,
                         Numbers(policy).subspan(firstPair, mdp_.actionCount(state)), worst);
  }
  for (int pair = firstPair; pair < mdp_.firstPair[state + 1]; ++pair) {
    if (policy[pair] == 0) continue;
    const int first = mdp_.firstOutcome[pair];
    set_->worstCase(mdp_.probabilitiesOf(pair),
                    returnsOf(first, mdp_.firstOutcome[pair + 1], values),
                    worst.subspan(first - mdp_.firstOutcome[firstPair], mdp_.outcomeCount(pair)));
  }
}

}  // namespace ballast
