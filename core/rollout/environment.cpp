#include "core/rollout/environment.h"

#include "core/physics/kinematics.h"

namespace ballast {

Environment::Environment(const Task& task, Engine engine)
    : task_(task),
      layout_(task.nominalModel(engine)),
      actuator_(task, engine),
      simulator_(makeSimulator(engine, layout_)),
      stateSize_(2 * layout_.jointCount() + task.spec().memory + actuator_.memory()),
      pushedLink_(layout_.jointCount() - 1) {
  for (int i = 0; i < layout_.jointCount(); ++i) {
    const Joint& joint = layout_.links[i].joint;
    if (joint.wraps) wrappingJoints_.push_back(i);
    // Pushes hit a free body's torso, and the last link of anything else.
    if (joint.floating) pushedLink_ = i;
  }
}

void Environment::step(Models models, const Rows<double>& inputs, const Rows<double>& before,
                       Rows<double>& after, std::vector<Outcome>& outcomes) {
  const int count = before.count();
  const std::vector<int>& motors = task_.motors();
  const int motorCount = static_cast<int>(motors.size());
  after = before;
  commands_.resize(count, motorCount);
  forces_.resize(count, layout_.jointCount());
  std::fill_n(forces_.data(), count * forces_.width(), 0.0);
  diverged_.resize(count);
  outcomes.resize(count);

  for (int row = 0; row < count; ++row) {
    const std::span<const double> input = inputs[row];
    actuator_.command(input.first(motorCount), after[row], commands_[row]);
    for (int m = 0; m < motorCount; ++m) {
      forces_[row][motors[m]] = commands_[row][m] * models[row]->links[motors[m]].joint.motor;
    }
    const Vec2 push = {input[motorCount], input[motorCount + 1]};
    if (push != Vec2{})
      addPush(*models[row], before[row], static_cast<int>(input[motorCount + 2]), push,
              forces_[row]);
  }

  simulator_->step(models, forces_, after, diverged_);

  const Rules& rules = task_.rules();
  for (int row = 0; row < count; ++row) {
    if (diverged_[row] != 0) {
      after.setRow(row, before[row]);
      outcomes[row] = {.diverged = true};
      continue;
    }
    for (const int joint : wrappingJoints_) after[row][joint] = wrapAngle(after[row][joint]);
    outcomes[row] = rules.judge(*models[row], {before[row], commands_[row], after[row]});
  }
}

}  // namespace ballast
