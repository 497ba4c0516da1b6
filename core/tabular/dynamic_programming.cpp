#include "core/tabular/dynamic_programming.h"

#include <fmt/format.h>

#include <Eigen/SparseCore>

#include "core/base/parallel.h"

namespace ballast {
namespace {

using Vector = Eigen::Map<Eigen::VectorXd>;
Vector asVector(std::vector<double>& values) { return {values.data(), std::ssize(values)}; }

/// Calls `body(first, end)` for runs of states, in parallel if `work` repays it.
void forStateBlocks(const Mdp& mdp, size_t work, const std::function<void(int, int)>& body) {
  const auto blocks = static_cast<int64_t>(std::min<size_t>(work / 32768 + 1, mdp.stateCount()));
  if (blocks <= 1) return body(0, mdp.stateCount());
  parallelFor(static_cast<int>(blocks), [&](int block) {
    body(static_cast<int>(int64_t{mdp.stateCount()} * block / blocks),
         static_cast<int>(int64_t{mdp.stateCount()} * (block + 1) / blocks));
  });
}

Range changeBetween(std::vector<double>& before, std::vector<double>& after) {
  const auto change = asVector(after) - asVector(before);
  return {change.minCoeff(), change.maxCoeff()};
}

/// MacQueen's bounds. If one application of a Bellman operator changed the values by between `low`
/// and `high`, its fixed point is between gamma / (1 - gamma) times those further on. This moves
/// the values to the middle, and returns how far off they can then be. It is often far tighter than
/// the largest change, because a shift of all values is the slowest error to die out.
double centre(const Bellman& bellman, Range change, std::vector<double>& values) {
  const double reach = bellman.gamma() / (1 - bellman.gamma());
  const double shift = reach * (change.low + change.high) / 2;
  for (int state = 0; state < std::ssize(values); ++state) {
    if (!bellman.mdp().isTerminal(state)) values[state] += shift;
  }
  return reach * (change.high - change.low) / 2;
}

/// The error that rounding alone leaves in values of this size.
double roundingError(const Bellman& bellman, std::vector<double>& values) {
  return 2e-15 * asVector(values).lpNorm<Eigen::Infinity>() / (1 - bellman.gamma());
}

/// The Markov chain of a fixed policy and nature's latest answer to it.
class Chain {
 public:
  Chain(const Bellman& bellman, const TabularPolicy& policy)
      : bellman_(bellman),
        mdp_(bellman.mdp()),
        policy_(policy),
        rewards_(mdp_.stateCount()),
        scratch_(mdp_.stateCount()) {
    for (int state = 0; state < mdp_.stateCount(); ++state) {
      forPlayed(state,
                [&](int /*pair*/, int outcome) { successors_.push_back(mdp_.next[outcome]); });
      starts_.push_back(static_cast<int>(successors_.size()));
      hasTerminal_ = hasTerminal_ || mdp_.isTerminal(state);
    }
    weights_.resize(successors_.size());
  }

  void letNatureAnswer(const std::vector<double>& values) {
    forStateBlocks(mdp_, 16 * weights_.size(), [&](int first, int end) {
      std::vector<double> worst;
      for (int state = first; state < end; ++state) {
        if (mdp_.isTerminal(state)) continue;
        const int offset = mdp_.firstOutcomeOfState(state);
        worst.resize(mdp_.outcomeCountOfState(state));
        bellman_.answer(state, values, policy_, worst);
        double* weight = &weights_[starts_[state]];
        rewards_[state] = 0;
        forPlayed(state, [&](int pair, int outcome) {
          *weight = policy_[pair] * worst[outcome - offset];
          rewards_[state] += *weight++ * mdp_.reward[outcome];
        });
      }
    });
  }

  /// V <- r + gamma P V.
  Range step(std::vector<double>& values) {
    const int states = mdp_.stateCount();
    const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> transitions(
        states, states, std::ssize(weights_), starts_.data(), successors_.data(), weights_.data());
    forStateBlocks(mdp_, weights_.size(), [&](int first, int end) {
      auto part = asVector(scratch_).segment(first, end - first);
      part.noalias() = transitions.middleRows(first, end - first) * asVector(values);
      part = asVector(rewards_).segment(first, end - first) + bellman_.gamma() * part;
    });
    values.swap(scratch_);
    return changeBetween(scratch_, values);
  }

  /// Brings `values` within `tolerance` of the policy's worst case. This is policy iteration for
  /// nature: she answers, and the chain that results is then followed, which is cheap.
  void evaluate(std::vector<double>& values, double tolerance, const std::stop_token& stop) {
    constexpr int kMostSteps = 200;  // between two of her answers
    double best = kInfinity;
    for (int stalled = 0; stalled < 20;) {
      throwIfStopped(stop);
      letNatureAnswer(values);
      const double error = stepAndBound(values);
      if (error <= std::max(tolerance, roundingError(bellman_, values))) return;
      stalled = error < best ? 0 : stalled + 1;
      best = std::min(best, error);
      for (int i = 0;
           i < kMostSteps && stepAndBound(values) > std::max(error / 100, tolerance / 2);)
        ++i;
    }
  }

 private:
  template <class Visit>
  void forPlayed(int state, Visit visit) const {
    for (int pair = mdp_.firstPair[state]; pair < mdp_.firstPair[state + 1]; ++pair) {
      if (policy_[pair] == 0) continue;
      for (int outcome = mdp_.firstOutcome[pair]; outcome < mdp_.firstOutcome[pair + 1]; ++outcome)
        visit(pair, outcome);
    }
  }

  double stepAndBound(std::vector<double>& values) {
    const Range change = step(values);
    if (!hasTerminal_) return centre(bellman_, change, values);
    // Terminal states cannot shift with the rest, so shifting would start a new error beside them.
    return std::max(-change.low, change.high) * bellman_.gamma() / (1 - bellman_.gamma());
  }

  const Bellman& bellman_;
  const Mdp& mdp_;
  const TabularPolicy& policy_;
  std::vector<int> starts_ = {0};
  std::vector<int> successors_;
  std::vector<double> weights_;
  std::vector<double> rewards_;
  std::vector<double> scratch_;
  bool hasTerminal_ = false;
};

void requireDiscount(const Bellman& bellman) {
  if (bellman.gamma() <= kLargestDiscount) return;
  throw SettingError("gamma", fmt::format("above {} it needs a horizon, or values may be infinite",
                                          kLargestDiscount));
}

}  // namespace

Solution Solution::start(const Mdp& mdp) {
  Solution solution = {std::vector<double>(mdp.stateCount()), TabularPolicy(mdp.pairCount())};
  for (int state = 0; state < mdp.stateCount(); ++state) {
    if (!mdp.isTerminal(state)) solution.policy[mdp.firstPair[state]] = 1;
  }
  return solution;
}

Range sweep(const Bellman& bellman, Solution& solution) {
  const Mdp& mdp = bellman.mdp();
  std::vector<double> next(mdp.stateCount());
  forStateBlocks(mdp, 8 * mdp.next.size(), [&](int first, int end) {
    for (int state = first; state < end; ++state) {
      if (!mdp.isTerminal(state))
        next[state] = bellman.improve(state, solution.values, solution.policy);
    }
  });
  solution.values.swap(next);
  return changeBetween(next, solution.values);
}

Solution solveFiniteHorizon(const Bellman& bellman, int horizon, const std::stop_token& stop) {
  Solution solution = Solution::start(bellman.mdp());
  for (int stage = 0; stage < horizon; ++stage) {
    throwIfStopped(stop);
    if (sweep(bellman, solution) == Range{}) break;  // every further stage would be the same
  }
  return solution;
}

Solution solveInfiniteHorizon(const Bellman& bellman, Solution start, const Accuracy& accuracy) {
  requireDiscount(bellman);
  Solution solution = std::move(start);
  double tolerance = kInfinity;
  double leastError = kInfinity;
  for (int stalled = 0;;) {
    throwIfStopped(accuracy.stop);
    const TabularPolicy before = solution.policy;
    const Range change = sweep(bellman, solution);
    std::vector<double> centred = solution.values;
    const double rounding = roundingError(bellman, centred);
    const double error = centre(bellman, change, centred) + rounding;
    // With its evaluation exact, a round that improves neither the policy nor the error is
    // rounding.
    const bool improves =
        error < leastError || (before != solution.policy && error > 1000 * rounding);
    stalled += tolerance <= rounding && !improves ? 1 : 0;
    leastError = std::min(leastError, error);
    if (error <= accuracy.tolerance || stalled == 10)
      return {std::move(centred), std::move(solution.policy), error};
    // Convergence needs each evaluation to be tighter than the last, by more than gamma squared.
    tolerance = std::min(tolerance * 0.9 * bellman.gamma() * bellman.gamma(), error / 20);
    Chain(bellman, solution.policy).evaluate(solution.values, tolerance, accuracy.stop);
  }
}

std::vector<double> worstCaseValues(const Bellman& bellman, const TabularPolicy& policy,
                                    int horizon, const Accuracy& accuracy) {
  std::vector<double> values(bellman.mdp().stateCount());
  Chain chain(bellman, policy);
  for (int stage = 0; stage < horizon; ++stage) {
    throwIfStopped(accuracy.stop);
    chain.letNatureAnswer(values);
    chain.step(values);
  }
  if (horizon > 0) return values;
  requireDiscount(bellman);
  chain.evaluate(values, accuracy.tolerance, accuracy.stop);
  return values;
}

}  // namespace ballast
