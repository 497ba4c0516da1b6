#include "core/rollout/actuator.h"

#include <algorithm>
#include <numbers>

#include "core/physics/kinematics.h"

namespace ballast {
namespace {

enum MemoryIndex { kIntegral, kMotorOutput, kHistory };

}  // namespace

Actuator::Actuator(const Task& task, Engine engine)
    : task_(task),
      nominal_(task.nominalModel(engine)),
      motorCount_(static_cast<int>(task.motors().size())),
      positionControl_(task.settings().actions == Actions::Position) {
  if (engine == Engine::Bullet) {
    const RealityGap& gap = task.settings().gap;
    delaySteps_ = gap.actionDelay / nominal_.timeStep;
    if (gap.motorLag > 0) {
      lagKept_ = std::exp(-nominal_.timeStep / gap.motorLag);
      lagMeanKept_ = (1 - lagKept_) * gap.motorLag / nominal_.timeStep;
    }
  }
  if (positionControl_ || engine == Engine::Bullet) {
    memoryPerMotor_ = kHistory + static_cast<int>(delaySteps_) + 2;
  }
}

void Actuator::command(std::span<const double> action, std::span<double> state,
                       std::span<double> commands) const {
  if (positionControl_) {
    jointTargets(action, state, commands);
  } else {
    for (int m = 0; m < motorCount_; ++m) commands[m] = action[m];
  }

  std::span<double> own = state.last(memory());
  for (int m = 0; m < motorCount_; ++m, own = own.subspan(memoryPerMotor_)) {
    double command = commands[m];
    if (positionControl_) command = followTarget(task_.motors()[m], command, state, own[kIntegral]);
    command = delay(command, own.subspan(kHistory, memoryPerMotor_ - kHistory));
    commands[m] = lag(command, own[kMotorOutput]);
  }
}

void Actuator::jointTargets(std::span<const double> action, std::span<const double> state,
                            std::span<double> targets) const {
  if (task_.rules().jointTargets(nominal_, state, action, targets)) return;
  for (int m = 0; m < motorCount_; ++m) {
    const Joint& joint = nominal_.links[task_.motors()[m]].joint;
    const double half = joint.isHinge() ? std::numbers::pi : task_.spec().travel;
    const Range range = joint.limits.value_or(Range{-half, half});
    // Action 0 is the pose at rest, so that an untrained policy starts from there. A joint that
    // rests at a limit is pressed against it by the other half of the actions.
    targets[m] = action[m] * std::max(-range.low, range.high);
  }
}

double Actuator::followTarget(int joint, double target, std::span<const double> state,
                              double& integral) const {
  const PidGains& gains = task_.settings().pid;
  const Joint& layout = nominal_.links[joint].joint;
  double error = target - state[joint];
  if (layout.isHinge() && !layout.limits) error = wrapAngle(error);
  // Damping the speed, not the error's change, avoids a kick whenever the target jumps.
  const double wanted = gains.proportional * error + gains.integral * integral -
                        gains.derivative * state[nominal_.jointCount() + joint];
  // The integral rests while the motor is saturated, or it would wind up.
  if (std::abs(wanted) < 1) integral += error * nominal_.timeStep;
  return std::clamp(wanted, -1.0, 1.0);
}

/// A delay between two whole steps mixes the two commands that share the step.
double Actuator::delay(double command, std::span<double> history) const {
  std::shift_right(history.begin(), history.end(), 1);
  history.front() = command;
  const auto whole = static_cast<size_t>(delaySteps_);
  return std::lerp(history[whole], history[whole + 1], delaySteps_ - std::floor(delaySteps_));
}

double Actuator::lag(double command, double& output) const {
  const double distance = output - command;
  output = command + lagKept_ * distance;
  return command + lagMeanKept_ * distance;
}

}  // namespace ballast
