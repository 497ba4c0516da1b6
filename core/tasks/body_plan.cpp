#include "core/tasks/body_plan.h"

#include <algorithm>
#include <numbers>

#include "core/physics/stepping.h"
#include "core/tasks/task.h"

namespace ballast {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// A link that nothing can turn, such as a cart, moves alike at any length.
bool lengthMatters(const BodyPlan& plan, const LinkPlan& link) {
  if (link.joint != Mount::Slider) return true;
  const auto parent = std::ranges::find(plan.links, link.parent, &LinkPlan::name);
  return parent != plan.links.end() && lengthMatters(plan, *parent);
}

Joint jointOf(const LinkPlan& link, Vec2 anchor, Vec2 along) {
  Joint joint = {.kind = link.joint == Mount::Slider ? JointKind::Slider : JointKind::Hinge,
                 .anchor = anchor,
                 .axis = along,
                 .floating = link.joint == Mount::Free,
                 .motor = link.motor,
                 .damping = link.damping,
                 .friction = link.friction};
  if (!link.limits.empty()) {
    const double unit = joint.isHinge() ? kRadiansPerDegree : 1;
    joint.limits = Range{link.limits[0] * unit, link.limits[1] * unit};
  }
  return joint;
}

void addFreeMotion(Mechanism& mechanism) {
  for (const Vec2 axis : {Vec2{1, 0}, Vec2{0, 1}}) {
    mechanism.links.push_back({.parent = mechanism.jointCount() - 1,
                               .joint = {.kind = JointKind::Slider, .axis = axis, .floating = true},
                               .shape = Shape::None});
  }
}

}  // namespace

std::vector<Option> options(Mount /*tag*/) {
  return {{"hinge", "Hinge", "Turns about the joint; positive angles are anticlockwise."},
          {"slider", "Slider", "Slides along its own direction."},
          {"free", "Free", "The first link only: moves and turns freely above a ground."}};
}

std::vector<Option> options(Shape /*tag*/) { return {{"rod", "Rod"}, {"box", "Box"}}; }

std::vector<Option> options(Goal /*tag*/) {
  return {{"balance", "Balance", "1 a step, until a link tilts or a slider strays too far.", ""},
          {"swing-up", "Swing up", "The tip's height, from 0 at its lowest to 1.", "swing up"},
          {"reach", "Reach", "Minus the tip's distance from a random target, over the reach."},
          {"move-forward", "Move forward", "1 plus the forward speed, until it falls.",
           "move forward"}};
}

Fields fields(LinkPlan& link) {
  return {
      {"name",
       "Name",
       &link.name,
       {},
       "",
       "Letters, digits and _. It starts its parameters' names."},
      {"parent", "Parent", &link.parent, {}, "", "The link that carries it, or \"world\"."},
      {"joint", "Joint", choice(link.joint), {}, "", "How it moves against its parent."},
      {"mass", "Mass", &link.mass, Parameter::kMassRange, "kg", "Spread evenly along it."},
      {"length", "Length", &link.length, Parameter::kLengthRange, "m",
       "From its start to its end."},
      {"direction",
       "Direction",
       &link.direction,
       {-360, 360},
       "degrees",
       "Where it points at rest: 0 is right, 90 up, -90 down."},
      {"attach",
       "Attachment",
       &link.attach,
       {0, 1},
       "",
       "Where the joint is on the parent: 0 at its start, 1 at its end."},
      {"pivot", "Pivot", &link.pivot, {0, 1}, "", "Where the joint is on this link, likewise."},
      {"radius", "Radius", &link.radius, {1e-4, 100}, "m", "For contact and for the picture."},
      {"shape", "Shape", choice(link.shape), {}, "", "How it is drawn."},
      {"motor", "Motor", &link.motor, {0, 1e6}, "N m or N", "The motor's strength; 0 for none."},
      {"limits",
       "Limits",
       &link.limits,
       {-1e3, 1e3},
       "degrees or m",
       "The joint's lowest and highest position, around 0."},
      {"damping", "Damping", &link.damping, {0, 1e4}, "N m s or N s/m", "Grows with speed."},
      {"friction", "Friction", &link.friction, {0, 1e4}, "N m or N", "The same at any speed."},
      {"rotor_inertia",
       "Rotor inertia",
       &link.rotorInertia,
       {0, 1e4},
       "kg m²",
       "Of the motor that turns with the link. It does not scale with the link."},
  };
}

Fields fields(BodyPlan& plan) {
  return {
      {"title", "Title", &plan.title, {}, "", "Shown in the window."},
      {"goal",
       "Goal",
       choice(plan.goal),
       {},
       "",
       "What earns reward. The tip is the last link's end."},
      {"time_step", "Time step", &plan.timeStep, {1e-4, 1}, "s", "Between two actions."},
      {"substeps",
       "Substeps",
       &plan.substeps,
       {1, kMaxSubsteps},
       "",
       "The fewest physics steps between two actions; more are taken when needed."},
      {"steps", "Episode length", &plan.steps, {1, 1e5}, "steps", "The time limit."},
      {"horizontal",
       "Horizontal",
       &plan.horizontal,
       {},
       "",
       "Lies flat, so gravity plays no part."},
      {"gravity", "Gravity", &plan.gravity, {0, 1000}, "m/s²", "Downward."},
      {"ground_friction",
       "Ground friction",
       &plan.groundFriction,
       {0, 100},
       "",
       "Coulomb's coefficient, under a free body."},
      {"max_tilt",
       "Largest tilt",
       &plan.maxTilt,
       {0.1, 180},
       "degrees",
       "Ends an episode: of any link when balancing, of the first link for a free body."},
      {"track",
       "Track",
       &plan.track,
       {1e-3, 1e3},
       "m",
       "How far a slider without limits may go either way before the episode ends."},
  };
}

std::vector<Parameter> parametersOf(const BodyPlan& plan) {
  std::vector<Parameter> parameters;
  for (const LinkPlan& link : plan.links) {
    const std::string label = labelFromName(link.name);
    parameters.push_back(Parameter::mass(link.name + "_mass", label + " mass", link.mass));
    if (lengthMatters(plan, link)) {
      parameters.push_back(
          Parameter::length(link.name + "_length", label + " length", link.length));
    }
  }
  return parameters;
}

Mechanism build(const BodyPlan& plan, std::span<const double> values) {
  Mechanism mechanism = {.gravity = plan.horizontal ? 0 : plan.gravity,
                         .horizontal = plan.horizontal,
                         .timeStep = plan.timeStep,
                         .substeps = plan.substeps};
  if (plan.isFree()) {
    mechanism.groundFriction = plan.groundFriction;
    addFreeMotion(mechanism);
  }
  const int root = mechanism.jointCount() - 1;
  const double* value = values.data();
  for (const LinkPlan& link : plan.links) {
    const double mass = *value++;
    const double length = lengthMatters(plan, link) ? *value++ : link.length;
    const double angle = link.direction * kRadiansPerDegree;
    const Vec2 along = {std::cos(angle), std::sin(angle)};

    const auto carrier = std::ranges::find(mechanism.links, link.parent, &Link::name);
    const bool onWorld = carrier == mechanism.links.end();
    const int parent = onWorld ? root : static_cast<int>(carrier - mechanism.links.begin());
    const Vec2 anchor =
        onWorld ? Vec2{} : carrier->from + (carrier->to - carrier->from) * link.attach;

    Link built =
        rod(link.name, parent, jointOf(link, anchor, along), along * (-link.pivot * length),
            along * ((1 - link.pivot) * length), link.radius, mass);
    built.shape = link.shape;
    built.inertia += link.rotorInertia;
    mechanism.links.push_back(std::move(built));
  }
  return mechanism;
}

}  // namespace ballast
