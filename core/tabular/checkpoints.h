#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/tabular/model_free.h"

namespace ballast {

/// Values beyond this have left anything that rewards could add up to far behind.
inline bool hasBlownUp(const LearningTask& task, Numbers values, double largestReward) {
  const double bound = 1000 * largestReward / (1 - task.gamma);
  return !std::ranges::all_of(values, [&](double value) { return std::abs(value) <= bound; });
}

/// The penalty k(V) looks at every state, and changes slowly. It is refreshed at these intervals,
/// so that a step costs the same in any size of MDP.
inline int penaltyInterval(const Mdp& mdp) { return 1 + mdp.stateCount() / 8; }

/// Runs `learner.step(t)` for all the task's steps, and notes `learner.values()` along the way.
template <class Learner>
LearningRun runWithCheckpoints(const LearningTask& task, Learner learner,
                               const std::stop_token& stop) {
  constexpr int kCheckpoints = 100;
  const double largestReward = task.mdp.largestReward();
  LearningRun run;
  int step = 0;
  for (int checkpoint = 0; checkpoint <= kCheckpoints && !run.blewUp; ++checkpoint) {
    // Close together at first, where most happens.
    const auto until =
        static_cast<int>(task.settings.steps * std::pow(1.0 * checkpoint / kCheckpoints, 2));
    for (; step < until; ++step) {
      if (step % 16384 == 0) throwIfStopped(stop);
      learner.step(step);
    }
    std::vector<double> values = learner.values();
    run.blewUp = hasBlownUp(task, values, largestReward);
    if (!run.blewUp) run.checkpoints.push_back({step, std::move(values)});
  }
  return run;
}

inline std::vector<int> nonTerminalStates(const Mdp& mdp) {
  std::vector<int> states;
  for (int state = 0; state < mdp.stateCount(); ++state) {
    if (!mdp.isTerminal(state)) states.push_back(state);
  }
  return states;
}

inline int samplePair(const Mdp& mdp, const TabularPolicy& policy, int state, Random& random) {
  return mdp.firstPair[state] +
         Mdp::sampleIndex(Numbers(policy).subspan(mdp.firstPair[state], mdp.actionCount(state)),
                          random);
}

}  // namespace ballast
