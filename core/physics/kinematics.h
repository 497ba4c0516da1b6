#pragma once

#include <array>
#include <span>

#include "core/physics/mechanism.h"

// Where the links are in one state. Tasks, the renderer and the tests share these.
namespace ballast {

struct Pose {
  Vec2 origin = {};
  double angle = 0;  ///< Anticlockwise from the pose at rest.
  Vec2 xAxis = {1, 0};

  Vec2 rotate(Vec2 v) const {
    return {xAxis.x * v.x - xAxis.y * v.y, xAxis.y * v.x + xAxis.x * v.y};
  }
  Vec2 toWorld(Vec2 point) const { return origin + rotate(point); }
};
/// One for each link; the rest stay at rest.
using Poses = std::array<Pose, kMaxJoints>;

Poses posesOf(const Mechanism& mechanism, std::span<const double> state);

/// The far end of the last link.
Vec2 tipOf(const Mechanism& mechanism, std::span<const double> state);

/// The length of the chain from the world to the last link's far end, when stretched.
double reachOf(const Mechanism& mechanism);

/// The height of the lowest point above the ground; negative if it has sunk in.
double groundClearance(const Mechanism& mechanism, std::span<const double> state);

/// Raises or lowers a free body until its lowest point is at `clearance`.
void setGroundClearance(const Mechanism& mechanism, std::span<double> state, double clearance);

/// Carries a state over to another model. Without this, a leg that grew in contact would be inside
/// the ground, and launch the robot.
void changeModel(const Mechanism& from, const Mechanism& to, std::span<double> state);

/// Adds to `jointForces` the effect of `force` on the centre of `link`.
void addPush(const Mechanism& mechanism, std::span<const double> state, int link, Vec2 force,
             std::span<double> jointForces);

/// The same angle within +-pi.
double wrapAngle(double angle);

/// The cosine and the sine, to the single precision of an observation, at a third of the cost.
inline Vec2 observedDirection(double angle) {
  const auto within = static_cast<float>(wrapAngle(angle));
  return {std::cos(within), std::sin(within)};
}

}  // namespace ballast
