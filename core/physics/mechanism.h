#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/base/settings.h"

namespace ballast {

/// A point or direction in the plane of motion: x to the right and y up.
struct Vec2 {
  double x = 0;
  double y = 0;

  Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  Vec2 operator*(double factor) const { return {x * factor, y * factor}; }
  double dot(Vec2 other) const { return x * other.x + y * other.y; }
  double cross(Vec2 other) const { return x * other.y - y * other.x; }
  double length() const { return std::sqrt(dot(*this)); }
  bool operator==(const Vec2&) const = default;
};

enum class JointKind { Hinge, Slider };

/// One degree of freedom, in radians or metres. At position zero a link's axes are its parent's.
struct Joint {
  JointKind kind = JointKind::Hinge;
  Vec2 anchor = {};        ///< Where the joint sits in the parent's frame.
  Vec2 axis = {1, 0};      ///< A slider's direction.
  bool clockwise = false;  ///< Which way a hinge's positive angles turn.
  bool wraps = false;      ///< Keep the angle within +-pi.
  bool floating = false;   ///< Part of a free body's motion, so there is no bearing to rub.
  std::optional<Range> limits = {};
  double speedLimit = std::numeric_limits<double>::infinity();
  double motor = 0;  ///< The force or torque at full command; 0 for no motor.
  double damping = 0;
  double friction = 0;
  double leastInertia = 0;  ///< The least that can resist this joint; set by `prepare`.

  bool isHinge() const { return kind == JointKind::Hinge; }
  double turn() const { return clockwise ? -1 : 1; }
  bool operator==(const Joint&) const = default;
};

enum class Shape { Rod, Box, None };

/// A rigid body along the segment `from`-`to`, in a frame whose origin is its joint.
struct Link {
  std::string name;
  int parent = -1;  ///< An earlier link, or -1 for the world.
  Joint joint = {};
  Shape shape = Shape::Rod;
  Vec2 from = {};
  Vec2 to = {};
  double radius = 0;
  double mass = 0;
  double inertia = 0;  ///< About the centre of mass, which is the segment's middle.

  Vec2 centre() const { return (from + to) * 0.5; }
  double length() const { return (to - from).length(); }
  bool operator==(const Link&) const = default;
};

/// A uniform thin rod, whose inertia follows from its mass and length.
Link rod(std::string name, int parent, const Joint& joint, Vec2 from, Vec2 to, double radius,
         double mass);

enum class Integrator { Euler, SemiImplicitEuler, RungeKutta4 };

/// A planar tree of links with one joint each. Both simulators and the renderer read it, so
/// inertia, collision shapes and the picture cannot disagree.
///
/// A state starts with the joints' positions and then their speeds, in the order of the links.
struct Mechanism {
  std::vector<Link> links;
  double gravity = 0;                         ///< Downward, in m/s^2.
  bool horizontal = false;                    ///< Seen from above, where gravity plays no part.
  std::optional<double> groundFriction = {};  ///< If set, there is ground at y = 0.

  double timeStep = 0.02;  ///< Of the controller.
  /// Limits and ground need the semi-implicit one. Bullet always uses it.
  Integrator integrator = Integrator::SemiImplicitEuler;
  int substeps = 1;     ///< The fewest that a step takes.
  bool refines = true;  ///< Whether fast motion gets more. Presets that fix the step turn it off.

  int jointCount() const { return static_cast<int>(links.size()); }
  /// Whether the link can rotate: it or one of its ancestors has a hinge.
  bool canTurn(int link) const;
  bool operator==(const Mechanism&) const = default;
};

constexpr int kMaxJoints = 24;

}  // namespace ballast
