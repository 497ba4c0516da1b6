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

  const bool isDirect = actuator_.memory() == 0;  // nothing lies between an action and its motor
  for (int row = 0; !isDirect && row < count; ++row)
    actuator_.command(inputs[row].first(motorCount), after[row], commands_[row]);
  const Rows<double>& given = isDirect ? inputs : commands_;
  for (int m = 0; m < motorCount; ++m) {
    const int joint = motors[m];
    for (int row = 0; row < count; ++row) {
      const double command = commands_[row][m] = given[row][m];
      forces_[row][joint] = command * models[row]->links[joint].joint.motor;
    }
  }
  for (int row = 0; row < count; ++row) {
    const std::span<const double> push = inputs[row].last(3);
    if (std::abs(push[0]) + std::abs(push[1]) > 0)
      addPush(*models[row], before[row], static_cast<int>(push[2]), {push[0], push[1]},
              forces_[row]);
  }

  simulator_->step(models, forces_, after, diverged_);

  for (const int joint : wrappingJoints_) {
    for (int row = 0; row < count; ++row) after[row][joint] = wrapAngle(after[row][joint]);
  }
  task_.rules().judgeAll(models, before, commands_, after, outcomes);
  if (std::memchr(diverged_.data(), 1, count) == nullptr) return;
  for (int row = 0; row < count; ++row) {
    if (diverged_[row] == 0) continue;
    after.setRow(row, before[row]);
    outcomes[row] = {.diverged = true};
  }
}

}  // namespace ballast
