#include "core/robust/shared_l1.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

/// Nature can move one outcome's probability to its action's lowest outcome.
struct Move {
  int action;
  int from;
  int to;
  double drop;       ///< In value, for each unit of probability moved.
  double level = 0;  ///< The action's value when this becomes its best move.
};

/// Every move, action by action, each action's steepest first.
std::vector<Move>& movesOf(const StateOutcomes& outcomes) {
  thread_local std::vector<Move> moves;
  moves.clear();
  const double* values = outcomes.values.data();
  for (int action = 0; action + 1 < std::ssize(outcomes.starts); ++action) {
    const int first = outcomes.starts[action];
    const int end = outcomes.starts[action + 1];
    const auto lowest = static_cast<int>(std::min_element(values + first, values + end) - values);
    const auto own = std::ssize(moves);
    for (int i = first; i < end; ++i) {
      if (values[i] > values[lowest])
        moves.push_back({action, i, lowest, values[i] - values[lowest]});
    }
    std::ranges::sort(moves.begin() + own, moves.end(), std::greater(), &Move::drop);
  }
  return moves;
}

}  // namespace

// Nature presses all the best actions down to one level, as far as her budget lasts. The agent
// plays each in proportion to what it costs her to press it further (Ho, Petrik and Wiesemann
// 2018).
double bestAgainstSharedL1(const StateOutcomes& outcomes, double budget, std::span<double> policy) {
  thread_local std::vector<double> levels;
  levels.clear();
  double floor = -kInfinity;  // no budget can take the safest action below this
  size_t safest = 0;
  for (size_t action = 0; action < policy.size(); ++action) {
    const size_t count = outcomes.starts[action + 1] - outcomes.starts[action];
    const Numbers values = outcomes.values.subspan(outcomes.starts[action], count);
    levels.push_back(dot(outcomes.nominal.subspan(outcomes.starts[action], count), values));
    if (std::ranges::min(values) > floor)
      std::tie(floor, safest) = std::pair(std::ranges::min(values), action);
  }
  std::vector<Move>& moves = movesOf(outcomes);
  for (Move& move : moves) {
    move.level = levels[move.action];
    levels[move.action] -= outcomes.nominal[move.from] * move.drop;
  }
  std::erase_if(moves, [&](const Move& move) { return move.level <= floor; });
  std::ranges::stable_sort(moves, std::greater(), &Move::level);

  // Until it is normalised, `policy` holds each action's cost for one unit of value.
  std::ranges::fill(policy, 0.0);
  for (size_t i = 0; i < moves.size(); ++i) {
    policy[moves[i].action] = 2 / moves[i].drop;
    const double rate = std::reduce(policy.begin(), policy.end());
    const double cost =
        rate * (moves[i].level - (i + 1 < moves.size() ? moves[i + 1].level : floor));
    if (cost > budget) {
      for (double& probability : policy) probability /= rate;
      return moves[i].level - budget / rate;
    }
    budget -= cost;
  }
  std::ranges::fill(policy, 0.0);
  policy[safest] = 1;
  return floor;
}

void worstSharedL1(const StateOutcomes& outcomes, double budget, Numbers policy,
                   std::span<double> worst) {
  std::ranges::copy(outcomes.nominal, worst.begin());
  std::vector<Move>& moves = movesOf(outcomes);
  std::erase_if(moves, [&](const Move& move) { return policy[move.action] == 0; });
  std::ranges::sort(moves, std::greater(),
                    [&](const Move& move) { return policy[move.action] * move.drop; });
  double left = budget / 2;
  for (const Move& move : moves) {
    const double moved = std::min(left, worst[move.from]);
    worst[move.from] -= moved;
    worst[move.to] += moved;
    left -= moved;
  }
}

}  // namespace ballast
