#include "core/physics/kinematics.h"

#include <algorithm>
#include <numbers>

namespace ballast {

Poses posesOf(const Mechanism& mechanism, std::span<const double> state) {
  Poses poses;
  for (int i = 0; i < mechanism.jointCount(); ++i) {
    const Link& link = mechanism.links[i];
    const double position = state[i];
    Pose pose = link.parent < 0 ? Pose{} : poses[link.parent];
    pose.origin = pose.toWorld(link.joint.anchor);
    if (link.joint.isHinge()) {
      pose.angle += link.joint.turn() * position;
      pose.xAxis = {std::cos(pose.angle), std::sin(pose.angle)};
    } else {
      pose.origin = pose.toWorld(link.joint.axis * position);
    }
    poses[i] = pose;
  }
  return poses;
}

Vec2 tipOf(const Mechanism& mechanism, std::span<const double> state) {
  return posesOf(mechanism, state)[mechanism.links.size() - 1].toWorld(mechanism.links.back().to);
}

double reachOf(const Mechanism& mechanism) {
  const Link* link = &mechanism.links.back();
  double reach = link->to.length();
  for (; link->parent >= 0; link = &mechanism.links[link->parent]) {
    reach += link->joint.anchor.length();
  }
  return reach;
}

double groundClearance(const Mechanism& mechanism, std::span<const double> state) {
  const Poses poses = posesOf(mechanism, state);
  double lowest = std::numeric_limits<double>::infinity();
  for (int i = 0; i < mechanism.jointCount(); ++i) {
    const Link& link = mechanism.links[i];
    if (link.shape == Shape::None) continue;
    for (const Vec2 end : {link.from, link.to}) {
      lowest = std::min(lowest, poses[i].toWorld(end).y - link.radius);
    }
  }
  return lowest;
}

void setGroundClearance(const Mechanism& mechanism, std::span<double> state, double clearance) {
  for (int i = 0; i < mechanism.jointCount(); ++i) {
    const Joint& joint = mechanism.links[i].joint;
    if (joint.floating && !joint.isHinge() && joint.axis.y == 1) {
      state[i] += clearance - groundClearance(mechanism, state);
    }
  }
}

void changeModel(const Mechanism& from, const Mechanism& to, std::span<double> state) {
  if (!to.groundFriction) return;
  const auto sameShape = [](const Link& a, const Link& b) {
    return a.from == b.from && a.to == b.to && a.radius == b.radius;
  };
  if (std::ranges::equal(from.links, to.links, sameShape)) return;
  setGroundClearance(to, state, groundClearance(from, state));
}

void addPush(const Mechanism& mechanism, std::span<const double> state, int link, Vec2 force,
             std::span<double> jointForces) {
  const Poses poses = posesOf(mechanism, state);
  const Vec2 point = poses[link].toWorld(mechanism.links[link].centre());
  for (int i = link; i >= 0; i = mechanism.links[i].parent) {
    const Joint& joint = mechanism.links[i].joint;
    jointForces[i] += joint.isHinge() ? joint.turn() * (point - poses[i].origin).cross(force)
                                      : poses[i].rotate(joint.axis).dot(force);
  }
}

double wrapAngle(double angle) {
  constexpr double kTurn = 2 * std::numbers::pi;
  return std::abs(angle) <= kTurn / 2 ? angle : angle - kTurn * std::rint(angle / kTurn);
}

}  // namespace ballast
