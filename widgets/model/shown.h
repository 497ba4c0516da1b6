#pragma once

#include "core/project/results.h"

namespace ballast {

/// Where a chart finds one agent's numbers for one sweep, or for its training.
struct Shown {
  std::shared_ptr<const Results> results;
  int setup = 0;
  int sweep = Piece::kTraining;
  /// Whether they come from before an edit that changed them.
  bool outOfDate = false;

  const Setup& agentSetup() const { return results->setups()[setup]; }
  /// Whether any seed has finished.
  bool hasData() const {
    for (int repeat = 0; repeat < results->project().seeds; ++repeat) {
      if (results->has({setup, repeat, sweep})) return true;
    }
    return false;
  }
};

/// The results that charts are drawn from. The window's session adds trainings under way and
/// results that are out of date; a report has just the finished ones.
class ResultSource {
 public:
  virtual ~ResultSource() = default;

  virtual const Results& results() const = 0;
  virtual Shown shown(int setup, int sweep) const = 0;
  /// A finished training, or else one under way; null if there is neither.
  virtual const Training* trainingSoFar(int setup, int repeat) const = 0;
};

}  // namespace ballast
