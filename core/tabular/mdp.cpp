#include "core/tabular/mdp.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"

namespace ballast {
namespace {

/// How far from 1 the sum can be if each probability was rounded to the digits that it shows.
double roundingOf(std::span<const MdpRow> rows) {
  constexpr double kMost = 0.02;
  const auto count = static_cast<double>(rows.size());
  for (const double scale : {1e2, 1e3, 1e4, 1e5, 1e6}) {
    const auto isRound = [&](const MdpRow& row) {
      return std::abs(std::remainder(row.probability * scale, 1)) < 1e-6;
    };
    if (std::ranges::all_of(rows, isRound)) return std::min(kMost, 0.4999 * count / scale);
  }
  return 1e-6 * count;  // small probabilities beside others of six significant digits
}

void addPair(std::span<const MdpRow> rows, Mdp& mdp) {
  double sum = 0;
  for (const MdpRow& row : rows) sum += row.probability;
  if (std::abs(sum - 1) > 1e-9 && std::abs(sum - 1) > roundingOf(rows)) {
    throw InputError(fmt::format(
        "line {}: the probabilities of state {} and action {} sum to {:.9g}, not 1",
        std::ranges::min(rows, {}, &MdpRow::line).line, rows[0].state, rows[0].action, sum));
  }
  // Dividing by a sum that is 1 but for rounding would only change the last digits on each export.
  if (std::abs(sum - 1) < 1e-14) sum = 1;
  for (const MdpRow& row : rows) {
    if (row.probability == 0) continue;
    const bool repeats = std::ssize(mdp.next) > mdp.firstOutcome.back() &&
                         mdp.next.back() == row.next && mdp.reward.back() == row.reward;
    if (!repeats) {
      mdp.next.push_back(row.next);
      mdp.reward.push_back(row.reward);
      mdp.probability.push_back(0);
    }
    mdp.probability.back() += row.probability / sum;
  }
  mdp.actionId.push_back(rows[0].action);
  mdp.firstOutcome.push_back(static_cast<int>(mdp.next.size()));
}

}  // namespace

Mdp Mdp::fromRows(std::vector<MdpRow> rows, int leastStates) {
  const auto pairOf = [](const MdpRow& row) { return std::pair(row.state, row.action); };
  if (!std::ranges::is_sorted(rows, {}, pairOf)) std::ranges::sort(rows, {}, pairOf);
  Mdp mdp;
  mdp.next.reserve(rows.size());
  mdp.probability.reserve(rows.size());
  mdp.reward.reserve(rows.size());
  int states = leastStates;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(),
                                  [&](const MdpRow& row) { return pairOf(row) != pairOf(*first); });
    std::ranges::sort(first, end, {},
                      [](const MdpRow& row) { return std::pair(row.next, row.reward); });
    states = std::max({states, first->state + 1, (end - 1)->next + 1});
    mdp.firstPair.resize(first->state + 1, mdp.pairCount());
    addPair({first, end}, mdp);
    first = end;
  }
  mdp.firstPair.resize(states + 1, mdp.pairCount());
  return mdp;
}

double Mdp::largestReward() const {
  double largest = 0;
  for (const double value : reward) largest = std::max(largest, std::abs(value));
  return largest;
}

int Mdp::sampleIndex(Numbers probabilities, Random& random) {
  double left = random.uniform();
  int index = 0;
  while (index + 1 < std::ssize(probabilities) && (left -= probabilities[index]) > 0) ++index;
  return index;
}

int likeliestPair(const Mdp& mdp, const TabularPolicy& policy, int state) {
  if (mdp.isTerminal(state)) return -1;
  const double* all = policy.data();
  return static_cast<int>(
      std::max_element(all + mdp.firstPair[state], all + mdp.firstPair[state + 1]) - all);
}

}  // namespace ballast
