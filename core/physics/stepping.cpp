#include "core/physics/stepping.h"

#include <algorithm>
#include <array>

#include "core/physics/kinematics.h"

namespace ballast {
namespace {

/// How far an oscillation or a spin may advance in one substep, in radians.
double phasePerSubstep(Integrator integrator) {
  return integrator == Integrator::RungeKutta4 ? 0.75 : 0.25;
}

int substepsForRate(const Mechanism& mechanism, double rate) {
  const double needed = mechanism.timeStep * rate / phasePerSubstep(mechanism.integrator);
  if (needed <= mechanism.substeps) return mechanism.substeps;
  return static_cast<int>(std::ceil(std::min<double>(needed, kMaxSubsteps)));
}

/// The reduced inertia of the two bodies that the joint connects, as if nothing else held them.
double leastInertia(const Mechanism& mechanism, const Link& link) {
  const bool hinge = link.joint.isHinge();
  const double own = hinge ? link.inertia : link.mass;
  if (link.parent < 0 || (hinge && !mechanism.canTurn(link.parent))) return own;
  const Link& parent = mechanism.links[link.parent];
  const double other = hinge ? parent.inertia : parent.mass;
  return other > 0 ? own * other / (own + other) : own;
}

/// Sums `term(link, offset of its centre from the joint)` over the links that the joint carries.
template <class Term>
double sumOverCarried(const Mechanism& mechanism, int joint, Term term) {
  std::array<std::optional<Vec2>, kMaxJoints> origins;
  origins[joint] = Vec2{};
  double sum = 0;
  for (int i = joint; i < mechanism.jointCount(); ++i) {
    const Link& link = mechanism.links[i];
    if (i > joint && link.parent >= 0 && origins[link.parent]) {
      origins[i] = *origins[link.parent] + link.joint.anchor;
    }
    if (origins[i]) sum += term(link, *origins[i] + link.centre());
  }
  return sum;
}

}  // namespace

double carriedInertia(const Mechanism& mechanism, int joint) {
  const bool hinge = mechanism.links[joint].joint.isHinge();
  return sumOverCarried(mechanism, joint, [&](const Link& link, Vec2 offset) {
    return hinge ? link.inertia + link.mass * offset.dot(offset) : link.mass;
  });
}

void prepare(Mechanism& mechanism) {
  double acceleration = mechanism.gravity;  // that links feel, from gravity and driven sliders
  double dampingRate = 0;
  double swingRate = 0;
  double frictionRate = 0;
  for (int i = 0; i < mechanism.jointCount(); ++i) {
    Joint& joint = mechanism.links[i].joint;
    if (joint.floating) continue;
    joint.leastInertia = leastInertia(mechanism, mechanism.links[i]);
    dampingRate = std::max(dampingRate, 0.5 * joint.damping / joint.leastInertia);
    double load = joint.motor;
    if (!joint.isHinge()) {
      load += mechanism.gravity * carriedInertia(mechanism, i);
      acceleration += joint.motor / joint.leastInertia;
    } else {
      const double moment = sumOverCarried(
          mechanism, i, [](const Link& link, Vec2 offset) { return link.mass * offset.length(); });
      load += mechanism.gravity * moment;
      swingRate = std::max(swingRate,
                           std::sqrt((joint.motor + acceleration * moment) / joint.leastInertia));
    }
    const double grip =
        std::min(joint.friction, load) / (kCreepSpeed * kFrictionGrip * joint.leastInertia);
    frictionRate = std::max(frictionRate, grip * phasePerSubstep(mechanism.integrator));
  }
  // Even a fixed step gives way where it would yield nothing but noise, which could pass for a
  // score.
  constexpr double kHopelessPhase = 5;
  if (swingRate * mechanism.timeStep / mechanism.substeps > kHopelessPhase)
    mechanism.refines = true;
  mechanism.substeps = substepsForRate(
      mechanism, std::max({dampingRate, frictionRate, mechanism.refines ? swingRate : 0}));
}

int substepsFrom(const Mechanism& mechanism, std::span<const double> state) {
  if (!mechanism.refines) return mechanism.substeps;
  const int count = mechanism.jointCount();
  double fastest = 0;
  for (int i = 0; i < count; ++i) {
    if (mechanism.links[i].joint.isHinge()) fastest = std::max(fastest, std::abs(state[count + i]));
  }
  return substepsForRate(mechanism, fastest);
}

}  // namespace ballast
