#include "core/tabular/actor_critic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tabular/checkpoints.h"
#include "core/tabular/problems.h"

namespace ballast {
namespace {

/// The softmax of a state's preferences.
void updatePolicy(const Mdp& mdp, int state, const std::vector<double>& preferences,
                  TabularPolicy& policy) {
  const std::span<double> own =
      std::span(policy).subspan(mdp.firstPair[state], mdp.actionCount(state));
  const Numbers logits = Numbers(preferences).subspan(mdp.firstPair[state], own.size());
  const double highest = std::ranges::max(logits);
  std::ranges::transform(logits, own.begin(),
                         [&](double logit) { return std::exp(logit - highest); });
  const double total = std::reduce(own.begin(), own.end());
  for (double& probability : own) probability /= total;
}

}  // namespace

WeightedModels singleStepModels() {
  WeightedModels set = {.weights = {0.47, 0.22, 0.10, 0.09, 0.12}};
  for (const double success : {0.1, 0.7, 0.8, 0.3, 0.5})
    set.models.push_back(singleStep(success).mdp);
  return set;
}

double targetOf(Attitude attitude, const Mdp& nominal, const WeightedModels& set, int pair,
                int observedOutcome, Numbers values, int start) {
  // The reward is inside the mean and the minimum. Outside, all three would learn the same.
  const auto returnOf = [&](int outcome) {
    const int next = nominal.next[outcome];
    return nominal.reward[outcome] + values[nominal.isTerminal(next) ? start : next];
  };
  if (attitude == Attitude::Aggressive) return returnOf(observedOutcome);
  double mean = 0;
  double worst = kInfinity;
  for (size_t k = 0; k < set.models.size(); ++k) {
    double expected = 0;
    for (int i = nominal.firstOutcome[pair]; i < nominal.firstOutcome[pair + 1]; ++i) {
      expected += set.models[k].probability[i] * returnOf(i);
    }
    mean += set.weights[k] * expected;
    worst = std::min(worst, expected);
  }
  return attitude == Attitude::Robust ? worst : mean;
}

std::vector<TabularPolicy> trainActorCritic(Attitude attitude, const Mdp& nominal,
                                            const WeightedModels& set, int start, int steps,
                                            uint32_t seed) {
  constexpr double kCriticStep = 0.05;
  constexpr double kActorStep = 0.01;  // slower, so that the critic keeps up
  Random random(seed, Purpose::Exploration);
  std::vector<double> values(nominal.stateCount());
  std::vector<double> preferences(nominal.pairCount());
  TabularPolicy policy(nominal.pairCount());
  for (const int state : nonTerminalStates(nominal))
    updatePolicy(nominal, state, preferences, policy);
  std::vector<TabularPolicy> history = {policy};
  double averageReward = 0;
  double meanSquareError = 0;

  for (int step = 1, state = start; step <= steps; ++step) {
    const int pair = samplePair(nominal, policy, state, random);
    const int outcome = nominal.sampleOutcome(pair, random);
    const double error = targetOf(attitude, nominal, set, pair, outcome, values, start) -
                         averageReward - values[state];
    averageReward += kCriticStep * error;
    values[state] += kCriticStep * error;

    // The actor takes the error in units of its recent size, so rewards may have any scale.
    meanSquareError += (error * error - meanSquareError) / std::min(step, 200);
    const double push = kActorStep * error / std::sqrt(meanSquareError + 1e-12);
    for (int other = nominal.firstPair[state]; other < nominal.firstPair[state + 1]; ++other) {
      preferences[other] +=
          push * ((other == pair ? 1 : 0) - policy[other]);  // the gradient of log pi
    }
    updatePolicy(nominal, state, preferences, policy);

    state = nominal.isTerminal(nominal.next[outcome]) ? start : nominal.next[outcome];
    if (int64_t{step} * 100 / steps >= std::ssize(history)) history.push_back(policy);
  }
  return history;
}

}  // namespace ballast
