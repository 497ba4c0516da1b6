#pragma once

#include "core/tasks/rules.h"

// A mechanism as a person describes it. Reacher, Hopper and users' files are all such plans.
namespace ballast {

enum class Mount { Hinge, Slider, Free };
std::vector<Option> options(Mount);
std::vector<Option> options(Shape);

struct LinkPlan {
  std::string name;
  std::string parent = "world";
  Mount joint = Mount::Hinge;
  double mass = 1;
  double length = 1;
  double direction = 0;
  double attach = 1;
  double pivot = 0;
  double radius = 0.04;
  Shape shape = Shape::Rod;
  double motor = 0;
  std::vector<double> limits = {};
  double damping = 0;
  double friction = 0;
  double rotorInertia = 0;
};
Fields fields(LinkPlan& link);

enum class Goal { Balance, SwingUp, Reach, MoveForward };
std::vector<Option> options(Goal);

struct BodyPlan {
  std::string title = "Own mechanism";
  Goal goal = Goal::Balance;
  double timeStep = 0.02;
  int substeps = 1;
  int steps = 500;
  bool horizontal = false;
  double gravity = 9.81;
  double groundFriction = 1;
  double maxTilt = 30;
  double track = 2.4;
  std::vector<LinkPlan> links = {};  ///< Each after its parent.

  /// A free body stands on ground; a mounted one has none.
  bool isFree() const { return links.front().joint == Mount::Free; }
};
/// All but the links.
Fields fields(BodyPlan& plan);

constexpr int kMaxLinks = kMaxJoints - 4;

/// Each link's mass, and its length wherever that can change the motion.
std::vector<Parameter> parametersOf(const BodyPlan& plan);

/// A free body takes three joints: forward, up and pitch.
Mechanism build(const BodyPlan& plan, std::span<const double> values);

}  // namespace ballast
