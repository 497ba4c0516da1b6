#pragma once

#include "core/tabular/mdp.h"

namespace ballast {

/// The robust Bellman operator, one state at a time:
///
///     Q(s, a) = min over p in the set of  sum p(s') [r(s, a, s') + gamma V(s')]
///     (T V)(s) = max over a of Q(s, a)
///
/// It is constant, so threads may share it. No function here takes a terminal state.
class Bellman {
 public:
  /// Throws SettingError. `mdp` must outlive it.
  Bellman(const Mdp& mdp, const Ambiguity& ambiguity, double gamma);

  const Mdp& mdp() const { return mdp_; }
  double gamma() const { return gamma_; }

  /// Returns (T V)(s), and sets the state's part of `policy` to what attains it. On a tie, the
  /// action that it had stays.
  double improve(int state, Numbers values, TabularPolicy& policy) const;

  /// Nature's answer to the policy: her probabilities for each outcome of the actions that it
  /// plays. `worst` has a place for all of the state's outcomes.
  void answer(int state, Numbers values, const TabularPolicy& policy,
              std::span<double> worst) const;

  /// r + gamma V(s') for the outcomes from `first` up to `end`. It lasts until the thread's next
  /// call.
  Numbers returnsOf(int first, int end, Numbers values) const;

 private:
  bool sharesBudget() const { return ambiguity_.rectangular == Rectangularity::State; }

  const Mdp& mdp_;
  Ambiguity ambiguity_;
  double gamma_;
  SetPointer set_;
};

}  // namespace ballast
