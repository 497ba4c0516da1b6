#include "core/tabular/from_data.h"

#include <boost/random/binomial_distribution.hpp>
#include <numbers>

namespace ballast {

std::vector<Option> options(DataSet /*tag*/) {
  return {{"l1", "L1", "Sized by Weissman's inequality."},
          {"interval", "Interval", "Sized by Hoeffding's inequality."},
          {"likelihood", "Likelihood", "Sized by the method of types."}};
}

Fields fields(DataSettings& settings) {
  return {{"set",
           "Set from data",
           choice(settings.set),
           {},
           "",
           "The kind of set that is sized for the samples."},
          {"confidence",
           "Confidence",
           &settings.confidence,
           {0.01, 0.999999},
           "",
           "The chance that it holds the true model."}};
}

Mdp estimateFrom(const Mdp& truth, int samples, Random& random) {
  constexpr double kUnseen = 1e-9;
  Mdp estimate = truth;
  for (int pair = 0; pair < truth.pairCount(); ++pair) {
    int left = samples;
    double probabilityLeft = 1;
    const int last = truth.firstOutcome[pair + 1] - 1;
    for (int i = truth.firstOutcome[pair]; i <= last; ++i) {
      const double share = truth.probability[i] / probabilityLeft;
      const int seen = i == last || share >= 1 || share < 0
                           ? left
                           : boost::random::binomial_distribution<int>(left, share)(random);
      estimate.probability[i] =
          (1.0 * seen / samples + kUnseen) / (1 + kUnseen * truth.outcomeCount(pair));
      left -= seen;
      probabilityLeft -= truth.probability[i];
    }
  }
  return estimate;
}

Ambiguity ambiguityFor(const Mdp& mdp, int samples, const DataSettings& settings) {
  int outcomes = 1;
  double uncertainPairs = 0;
  for (int pair = 0; pair < mdp.pairCount(); ++pair) {
    outcomes = std::max(outcomes, mdp.outcomeCount(pair));
    uncertainPairs += mdp.outcomeCount(pair) > 1 ? 1 : 0;
  }
  // The chance of a miss is shared out over all the pairs.
  const double surprise = std::log(std::max(uncertainPairs, 1.0) / (1 - settings.confidence));
  switch (settings.set) {
    case DataSet::L1:
      return {SetKind::L1, std::sqrt(2 * (surprise + outcomes * std::numbers::ln2) / samples)};
    case DataSet::Interval:
      return {SetKind::Interval, std::sqrt((surprise + std::log(2.0 * outcomes)) / (2 * samples))};
    case DataSet::Likelihood: break;
  }
  return {SetKind::Likelihood, (surprise + (outcomes - 1) * std::log(samples + 1.0)) / samples};
}

Promise planAndTry(const Mdp& estimate, const Ambiguity& ambiguity, const Mdp& truth, double gamma,
                   int start, const Accuracy& accuracy) {
  const Solution plan =
      solveInfiniteHorizon({estimate, ambiguity, gamma}, Solution::start(estimate), accuracy);
  return {plan.values[start], worstCaseValues({truth, {}, gamma}, plan.policy, 0, accuracy)[start]};
}

}  // namespace ballast
