#pragma once

#include "core/tabular/dynamic_programming.h"

// A model estimated from data is wrong, and an optimal policy seeks out its errors. A set that is
// large enough to hold the truth turns the robust value into a promise that is kept.
namespace ballast {

/// The sets whose size follows from the number of samples.
enum class DataSet { L1, Interval, Likelihood };
std::vector<Option> options(DataSet);

struct DataSettings {
  DataSet set = DataSet::L1;
  double confidence = 0.95;

  bool operator==(const DataSettings&) const = default;
};
Fields fields(DataSettings& settings);

/// The frequencies of `samples` transitions from each pair. Which outcomes are possible is taken as
/// known: one that was never seen keeps a tiny probability, so that nature can still use it.
Mdp estimateFrom(const Mdp& truth, int samples, Random& random);

/// A set around such an estimate that holds every true row at once, with the confidence given.
Ambiguity ambiguityFor(const Mdp& mdp, int samples, const DataSettings& settings);

struct Promise {
  double promised = 0;  ///< What the planner believes that its policy earns from the start.
  double earned = 0;    ///< What it does earn in the true model.
};
/// Plans in `estimate` against `ambiguity`, and tries the policy in `truth`.
Promise planAndTry(const Mdp& estimate, const Ambiguity& ambiguity, const Mdp& truth, double gamma,
                   int start, const Accuracy& accuracy = {});

}  // namespace ballast
