#pragma once

#include <deque>

#include "core/evaluate/sweep.h"
#include "core/rollout/training.h"
#include "core/rollout/training_models.h"

namespace ballast {

/// From `step` on, the system has these parameters.
struct ParameterChange {
  int step = 0;
  ParameterValues values;
};

/// A force on a link's centre, for `steps` steps from `step` on.
struct Shove {
  int step = 0;
  int steps = 1;
  int link = 0;
  Vec2 force;
};

/// All that decides one episode. Without changes and shoves, it is the episode that a sweep scored.
struct Script {
  std::shared_ptr<const Task> task;
  std::shared_ptr<const Policy> policy;
  Engine engine = Engine::Ode;
  Condition condition;
  uint32_t seed = 1;
  int episode = 0;
  std::vector<ParameterChange> changes = {};  ///< In the order of their steps.
  std::vector<Shove> shoves = {};
};

/// A whole episode, to move about in. To branch from a moment, record again with a change there.
class Recording {
 public:
  /// A state, and the step from it. The last frame has no step, and so no action.
  struct Frame {
    const Mechanism* model = nullptr;
    std::vector<double> state;
    std::vector<float> observation;
    std::vector<double> action = {};  ///< From -1 to 1: as the policy chose it, without noise.
    std::vector<double> input = {};   ///< As the environment got it.
    double reward = 0;
    bool saturated = false;  ///< Whether a motor was at its limit.
  };

  explicit Recording(Script script);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() = default;

  const Script& script() const { return script_; }
  const Task& task() const { return *script_.task; }
  const std::vector<Frame>& frames() const { return frames_; }
  int steps() const { return static_cast<int>(frames_.size()) - 1; }
  double timeStep() const { return frames_[0].model->timeStep; }
  double score() const { return score_; }
  /// "the pole passed 15°", or "time was up".
  const std::string& ending() const { return ending_; }

  const ParameterValues& valuesAt(int step) const;

 private:
  Script script_;
  std::deque<Mechanism> models_;
  std::vector<Frame> frames_;
  double score_ = 0;
  std::string ending_;
};

/// Where one recorded step would have led on one of the models that a backup compares.
struct FanRay {
  ParameterValues values;
  std::vector<double> state;
  std::optional<double> oneStepReturn = {};  ///< Empty if the policy has no values.
  double share = 0;                          ///< In what nature backs up.
};

/// `training` may be null. A kind of robustness without a backup is shown as the minimum.
std::vector<FanRay> fanAt(const Recording& recording, int step, RobustnessSettings robustness,
                          const Training* training, double gamma);

/// Names and units of a state's joint positions and speeds, in their order.
std::vector<Parameter> stateVariables(const Mechanism& model);

}  // namespace ballast
