#pragma once

#include "core/base/random.h"
#include "core/robust/ambiguity_set.h"

namespace ballast {

/// One line of an MDP's table.
struct MdpRow {
  int state = 0;
  int action = 0;
  int next = 0;
  int line = 0;  ///< In the file that it came from, for messages.
  double probability = 0;
  double reward = 0;
};

/// A finite Markov decision process. A "pair" is a state with one of its actions, and an "outcome"
/// is a pair with one of its successors; both are numbered through the whole process. A state
/// without actions is terminal, and worth 0.
struct Mdp {
  /// Probabilities that miss 1 only by the rounding of their digits are rescaled. Anything else
  /// throws InputError, with the line. There are at least `leastStates` states.
  static Mdp fromRows(std::vector<MdpRow> rows, int leastStates = 0);

  int stateCount() const { return static_cast<int>(firstPair.size()) - 1; }
  int pairCount() const { return static_cast<int>(actionId.size()); }
  bool isTerminal(int state) const { return actionCount(state) == 0; }
  int actionCount(int state) const { return firstPair[state + 1] - firstPair[state]; }
  int outcomeCount(int pair) const { return firstOutcome[pair + 1] - firstOutcome[pair]; }
  /// A state's outcomes, over all its actions, run from here up to the next state's.
  int firstOutcomeOfState(int state) const { return firstOutcome[firstPair[state]]; }
  int outcomeCountOfState(int state) const {
    return firstOutcomeOfState(state + 1) - firstOutcomeOfState(state);
  }
  Numbers probabilitiesOf(int pair) const {
    return Numbers(probability).subspan(firstOutcome[pair], outcomeCount(pair));
  }
  double largestReward() const;

  int sampleOutcome(int pair, Random& random) const {
    return firstOutcome[pair] + sampleIndex(probabilitiesOf(pair), random);
  }
  static int sampleIndex(Numbers probabilities, Random& random);

  std::vector<int> firstPair = {0};     ///< For each state, and one more for the end.
  std::vector<int> actionId;            ///< For each pair.
  std::vector<int> firstOutcome = {0};  ///< For each pair, and one more for the end.
  std::vector<int> next;                ///< For each outcome, as are the two below.
  std::vector<double> probability;
  std::vector<double> reward;
};

constexpr int kMostStates = 10'000'000;
constexpr int kMostOutcomes = 2'000'000'000;  // what an index can hold

/// For each pair, the probability that its state plays it.
using TabularPolicy = std::vector<double>;

/// The pair that the policy most likely plays in a state, or -1 if it is terminal.
int likeliestPair(const Mdp& mdp, const TabularPolicy& policy, int state);

}  // namespace ballast
