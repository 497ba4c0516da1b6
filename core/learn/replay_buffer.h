#pragma once

#include "core/rollout/robust_backup.h"

namespace ballast {

/// Replayed steps, one in each row.
struct Batch {
  Rows<float> observations;  ///< Scaled.
  Rows<float> actions;
  Successors successors;
  std::vector<double> targets;
};

/// The latest steps of a training. Each keeps its successor on every model, so the simulators run
/// once for a step however often it is replayed.
class ReplayBuffer {
 public:
  explicit ReplayBuffer(int capacity) : capacity_(capacity) {}

  void add(const Rows<float>& observations, const Rows<float>& actions,
           const Successors& successors);
  /// Draws `count` steps, with replacement. It leaves the batch's targets alone.
  void sample(int count, Random& random, Batch& batch) const;

 private:
  int capacity_;
  int64_t added_ = 0;
  int models_ = 0;
  Rows<float> observations_;
  Rows<float> actions_;
  // A step's successors lie together: the observed one, and then each model's.
  Rows<float> nextObservations_;
  std::vector<Outcome> outcomes_;
};

}  // namespace ballast
