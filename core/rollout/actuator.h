#pragma once

#include "core/tasks/task.h"

namespace ballast {

/// The path from an action to the motors: position control if the task chose it, and on Bullet
/// the reality gap's delay and lag. Its memory is part of the state, so replays are exact.
class Actuator {
 public:
  Actuator(const Task& task, Engine engine);

  /// How many numbers it keeps at the end of a state. They start at zero.
  int memory() const { return motorCount_ * memoryPerMotor_; }

  /// Gives each motor its command from -1 to 1 for the coming step, and updates the memory.
  void command(std::span<const double> action, std::span<double> state,
               std::span<double> commands) const;

 private:
  void jointTargets(std::span<const double> action, std::span<const double> state,
                    std::span<double> targets) const;
  double followTarget(int joint, double target, std::span<const double> state,
                      double& integral) const;
  double delay(double command, std::span<double> history) const;
  double lag(double command, double& output) const;

  const Task& task_;
  Mechanism nominal_;
  int motorCount_;
  bool positionControl_;
  double delaySteps_ = 0;
  double lagKept_ = 0;      // of the distance to the command, after one step
  double lagMeanKept_ = 0;  // the same, averaged over the step
  int memoryPerMotor_ = 0;
};

}  // namespace ballast
