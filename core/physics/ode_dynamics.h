#pragma once

#include "core/physics/ode_lanes.h"

namespace ballast::ODE_VARIANT {

/// The equations of motion M(q) a = force - bias(q, v) of a planar tree: Newton-Euler for the
/// bias, and composite rigid bodies for M (Featherstone 2008, chapters 5 and 6). Vectors use the
/// world's axes, and each link's moments are taken about its own joint.
class Dynamics {
 public:
  /// A link's numbers for each lane, and where it is after `update`.
  struct Body {
    Lanes2 anchor, axis, centre;
    Lanes mass, inertiaAtJoint;

    Lanes angle, spin;
    Lanes2 xAxis;
    Lanes2 offset;  ///< Of its joint from the parent's joint.
    Lanes2 slide;   ///< A slider's direction.
    Lanes2 acceleration;
  };

  Dynamics() {
    const Lanes zero = Lanes::Zero();
    bodies_[0].angle = bodies_[0].spin = zero;
    bodies_[0].xAxis = {Lanes::Ones(), zero};
    bodies_[0].acceleration = {zero, zero};
  }

  void setLayout(const Mechanism& layout) { layout_ = &layout; }

  void setModel(LaneRun lanes, const Mechanism& model) {
    // Gravity enters as an upward acceleration of the world.
    lanes.set(bodies_[0].acceleration.y, model.gravity);
    Body* target = &bodies_[1];
    for (const Link& link : model.links) {
      const Vec2 centre = link.centre();
      lanes.set(target->anchor, link.joint.anchor);
      lanes.set(target->axis, link.joint.axis);
      lanes.set(target->centre, centre);
      lanes.set(target->mass, link.mass);
      lanes.set(target->inertiaAtJoint, link.inertia + link.mass * centre.dot(centre));
      ++target;
    }
  }

  /// Places the links, subtracts the bias from `force`, and factors the mass matrix.
  void update(const JointLanes& position, const JointLanes& speed, JointLanes& force) {
    const int count = layout_->jointCount();
    for (int i = 0; i < count; ++i) moveOutward(i, position[i], speed[i]);
    for (int i = count - 1; i >= 0; --i) {
      force[i] -= alongJoint(i, carried_[i].torque, carried_[i].force);
      fillMassRow(i);
      addToParent(i);
    }
    factor();
  }

  /// Turns joint forces into accelerations, or impulses into changes of speed.
  void solve(JointLanes& x) const {
    const int count = layout_->jointCount();
    for (int i = count - 1; i >= 0; --i) {
      for (int j = parent(i); j >= 0; j = parent(j)) x[j] -= mass_[i][j] * x[i];
    }
    for (int i = 0; i < count; ++i) {
      x[i] *= mass_[i][i];
      for (int j = parent(i); j >= 0; j = parent(j)) x[i] -= mass_[i][j] * x[j];
    }
  }

  /// The part of a force, with its torque about joint `i`, that moves that joint.
  Lanes alongJoint(int i, const Lanes& torque, const Lanes2& force) const {
    const Joint& joint = layout_->links[i].joint;
    if (joint.isHinge()) return joint.turn() * torque;
    return body(i).slide.dot(force);
  }

  /// Link -1 is the world.
  const Body& body(int link) const { return bodies_[link + 1]; }
  int parent(int link) const { return layout_->links[link].parent; }

 private:
  /// A link together with all that it carries.
  struct Composite {
    Lanes mass, inertia, torque;
    Lanes2 moment, force;
  };

  void moveOutward(int i, const Lanes& position, const Lanes& speed) {
    const Joint& joint = layout_->links[i].joint;
    const Body& base = body(parent(i));
    Body& link = bodies_[i + 1];
    link.offset = base.xAxis.rotate(link.anchor);
    link.acceleration = base.acceleration;
    if (joint.isHinge()) {
      link.angle = base.angle + joint.turn() * position;
      link.spin = base.spin + joint.turn() * speed;
      link.xAxis = direction(link.angle);
    } else {
      link.angle = base.angle;
      link.spin = base.spin;
      link.xAxis = base.xAxis;
      link.slide = base.xAxis.rotate(link.axis);
      link.offset = link.offset + link.slide * position;
      link.acceleration = link.acceleration + link.slide.perpendicular() * (2 * base.spin * speed);
    }
    link.acceleration = link.acceleration - link.offset * base.spin.square();

    const Lanes2 centre = link.xAxis.rotate(link.centre);
    const Lanes2 force = (link.acceleration - centre * link.spin.square()) * link.mass;
    carried_[i] = {link.mass, link.inertiaAtJoint, centre.cross(force), centre * link.mass, force};
  }

  /// Row i is what each joint below feels when joint i alone accelerates.
  void fillMassRow(int i) {
    const Joint& joint = layout_->links[i].joint;
    const Composite& load = carried_[i];
    Lanes2 force;
    Lanes torque;
    if (joint.isHinge()) {
      force = load.moment.perpendicular() * Lanes::Constant(joint.turn());
      torque = joint.turn() * load.inertia;
    } else {
      force = body(i).slide * load.mass;
      torque = load.moment.cross(body(i).slide);
    }
    for (int j = i; j >= 0; j = parent(j)) {
      mass_[i][j] = alongJoint(j, torque, force);
      torque += body(j).offset.cross(force);
    }
  }

  void addToParent(int i) {
    if (parent(i) < 0) return;
    const Composite& load = carried_[i];
    const Lanes2& offset = body(i).offset;
    Composite& sum = carried_[parent(i)];
    sum.mass += load.mass;
    sum.inertia += load.inertia + 2 * offset.dot(load.moment) + load.mass * offset.dot(offset);
    sum.moment = sum.moment + load.moment + offset * load.mass;
    sum.torque += load.torque + offset.cross(load.force);
    sum.force = sum.force + load.force;
  }

  /// M = L' D L in place, with 1/D on the diagonal. Eigen's own LDLT takes one matrix at a time;
  /// this takes one in each lane, and skips the zeros between branches.
  void factor() {
    for (int k = layout_->jointCount() - 1; k >= 0; --k) {
      mass_[k][k] = mass_[k][k].inverse();
      for (int i = parent(k); i >= 0; i = parent(i)) {
        const Lanes share = mass_[k][i] * mass_[k][k];
        for (int j = i; j >= 0; j = parent(j)) mass_[i][j] -= share * mass_[k][j];
        mass_[k][i] = share;
      }
    }
  }

  const Mechanism* layout_ = nullptr;
  std::array<Body, kMaxJoints + 1> bodies_;
  std::array<Composite, kMaxJoints> carried_;
  std::array<JointLanes, kMaxJoints> mass_;
};

}  // namespace ballast::ODE_VARIANT
