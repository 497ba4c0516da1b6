// A two-link arm on a table, which brings its tip to a random target (Li and Todorov 2004).
#include <algorithm>

#include "core/physics/kinematics.h"
#include "core/tasks/catalog.h"
#include "core/tasks/goals.h"

namespace ballast {
namespace {

BodyPlan arm() {
  return {.title = "Reacher",
          .goal = Goal::Reach,
          .timeStep = 0.02,
          .steps = 150,
          .horizontal = true,
          .links = {{.name = "upper_arm",
                     .mass = 1,
                     .length = 0.5,
                     .motor = 8,
                     .damping = 1,
                     .rotorInertia = 0.01},
                    {.name = "forearm",
                     .parent = "upper_arm",
                     .mass = 1,
                     .length = 0.5,
                     .radius = 0.032,
                     .motor = 3,
                     .damping = 0.4,
                     .rotorInertia = 0.01}}};
}

class Reacher final : public PlannedRules {
 public:
  Reacher() : PlannedRules(arm()) {}

  /// Inverse kinematics. The action is a point, in units of the reach. The controller knows only
  /// the nominal arm, as a real one would.
  bool jointTargets(const Mechanism& nominal, std::span<const double> state,
                    std::span<const double> action, std::span<double> targets) const override {
    const double upper = nominal.links[0].length();
    const double fore = nominal.links[1].length();
    const Vec2 point = Vec2{action[0], action[1]} * (upper + fore);
    // Clamping the cosine aims at the nearest reachable point when this one is too far or near.
    const double cosine = std::clamp(
        (point.dot(point) - upper * upper - fore * fore) / (2 * upper * fore), -1.0, 1.0);
    // Of the two solutions, keep the elbow on the side where it is.
    const double elbow = std::copysign(std::acos(cosine), wrapAngle(state[1]));
    targets[0] =
        std::atan2(point.y, point.x) - std::atan2(fore * std::sin(elbow), upper + fore * cosine);
    targets[1] = elbow;
    return true;
  }
};

}  // namespace

std::unique_ptr<Rules> makeReacher(const TaskSettings& /*settings*/) {
  return std::make_unique<Reacher>();
}

}  // namespace ballast
