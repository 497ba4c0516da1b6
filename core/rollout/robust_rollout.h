#pragma once

#include "core/rollout/robust_backup.h"

namespace ballast {

/// Endless training episodes under any kind of robustness. A learner calls either `step`, which
/// backs each step up at once, or `advance`, and backs the successors up when it replays them.
class RobustRollout {
 public:
  struct Settings {
    int episodes = 1;  ///< That run side by side.
    double gamma = 1;
    double pessimism = 1;
    uint32_t seed = 0;
    uint32_t part =
        0;  ///< Rollouts of one training differ in this, and then share only their models.
  };

  /// What one step of one episode tells the learner.
  struct Step {
    double value = 0;    ///< V(s) of the state that it left.
    double backup = 0;   ///< r + gamma V(s'), as the kind of robustness sees it.
    bool ended = false;  ///< By termination or by the time limit; the next step starts anew.
  };

  RobustRollout(const Task& task, const RobustnessSettings& robustness, Settings settings,
                ValueFunction value);

  const Rows<float>& observations() const { return episodes_.observations(); }
  RobustBackup& backup() { return backup_; }

  /// Takes one step in each episode, and restarts those that end.
  const Successors& advance(const Rows<float>& actions);

  /// Call this before `step` whenever the value function has changed.
  void revalue() { value_(observations(), values_); }
  std::span<const Step> step(const Rows<float>& actions);

  /// Appends the scores of the episodes that have ended since the last call.
  void takeScores(std::vector<double>& scores);

 private:
  EpisodeStart nextStart();
  const Mechanism& randomModel();
  void chooseModels();
  void valueRestarted();

  const Task& task_;
  Redraw redraw_;
  uint32_t seed_;
  uint32_t part_;
  ValueFunction value_;
  Follows follows_;
  RobustBackup backup_;
  std::vector<Mechanism> followedModels_;
  Random modelChoice_;
  Episodes episodes_;
  uint32_t started_ = 0;
  std::vector<double> scores_;
  std::vector<double> values_;
  std::vector<Step> steps_;
  Successors successors_;
  std::vector<double> triedReturns_;
  Rows<float> freshObservations_;
  std::vector<double> nextValues_;
};

}  // namespace ballast
