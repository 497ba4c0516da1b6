#pragma once

#include "core/robust/model_set.h"
#include "core/robust/robustness.h"
#include "core/rollout/episodes.h"

namespace ballast {

/// Applies each distribution to its parameter. Throws SettingError with the parameter in the key.
std::vector<UncertainParameter> resolve(const Uncertainty& uncertainty, const Task& task);

/// The models that a backup compares, for the training with this seed.
std::vector<ParameterValues> backupModels(const Task& task, const RobustnessSettings& settings,
                                          uint32_t seed);
/// The many models that randomisation picks from.
std::vector<ParameterValues> randomizedModels(const Task& task, const RobustnessSettings& settings,
                                              uint32_t seed);

/// All that a learner supplies: the value of each observation.
using ValueFunction = std::function<void(const Rows<float>& observations, std::vector<double>&)>;

/// Endless training episodes under any kind of robustness.
class RobustRollout {
 public:
  struct Settings {
    int episodes = 1;  ///< That run side by side.
    double gamma = 1;
    double pessimism = 1;
    uint32_t seed = 0;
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
  /// Call this when the value function has changed.
  void revalue() { value_(observations(), values_); }
  std::span<const Step> step(const Rows<float>& actions);

  /// The mean score of the episodes that have ended since the last call, if any have.
  std::optional<double> takeMeanScore();

 private:
  EpisodeStart nextStart();
  const Mechanism& randomModel();
  double oneStepReturn(const Outcome& outcome, double nextValue) const;
  void consultNature();
  void restartEnded();

  const Task& task_;
  RobustnessSettings robustness_;
  Settings settings_;
  ValueFunction value_;
  Follows follows_;
  Backup backup_;
  std::vector<Mechanism> followedModels_;
  std::vector<Mechanism> backupModels_;
  Random modelChoice_;
  Episodes episodes_;
  uint32_t started_ = 0;
  double scoreSum_ = 0;
  int scoreCount_ = 0;

  std::vector<double> values_;
  std::vector<double> naturesReturns_;
  std::vector<Step> steps_;
  Branches branches_;
  Rows<float> freshObservations_;
  std::vector<double> scratchValues_;
  std::vector<double> modelReturns_;
};

}  // namespace ballast
