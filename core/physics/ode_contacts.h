#pragma once

#include "core/physics/ode_dynamics.h"
#include "core/physics/stepping.h"

namespace ballast::ODE_VARIANT {

/// Ground contact and joint limits, as impulses found by projected Gauss-Seidel iteration.
/// A link meets the ground with a sphere at each end.
class Contacts {
 public:
  void setLayout(const Mechanism& layout) {
    layout_ = &layout;
    any_ = layout.groundFriction.has_value();
    for (const Link& link : layout.links) any_ = any_ || link.joint.limits.has_value();
  }

  void setModel(LaneRun lanes, const Mechanism& model) {
    if (!any_) return;
    lanes.set(groundFriction_, model.groundFriction ? *model.groundFriction : 0);
    for (int i = 0; i < model.jointCount(); ++i) {
      const Link& link = model.links[i];
      lanes.set(shapes_[i].ends[0], link.from);
      lanes.set(shapes_[i].ends[1], link.to);
      lanes.set(shapes_[i].radius, link.radius);
    }
  }

  /// Changes `speed` so that the coming substep enters neither the ground nor a limit.
  void resolve(const Dynamics& dynamics, const JointLanes& position, const Lanes& substep,
               JointLanes& speed) {
    if (!any_) return;
    used_ = 0;
    perSubstep_ = substep.inverse();
    if (layout_->groundFriction) addGroundContacts(dynamics);
    addLimits(dynamics, position);
    // A fixed count: stopping when all lanes agree would let one lane affect another.
    for (int iteration = 0; iteration < kContactIterations; ++iteration) {
      for (int i = 0; i < used_; ++i) relax(i, speed);
    }
  }

 private:
  struct Spheres {
    std::array<Lanes2, 2> ends;
    Lanes radius;
  };

  /// Keeps `jacobian . speed` at or above `target`, or near it for friction.
  struct Constraint {
    JointLanes jacobian;
    JointLanes response;  ///< The change of speed from a unit impulse.
    Lanes gain;           ///< Zero in lanes where the constraint is far from acting.
    Lanes target;
    Lanes impulse;
    bool isFriction = false;  ///< If so, the constraint before it is its normal force.
  };

  Constraint& startConstraint() {
    Constraint& constraint = constraints_[used_++];
    for (int i = 0; i < layout_->jointCount(); ++i) constraint.jacobian[i].setZero();
    return constraint;
  }

  void finishConstraint(Constraint& constraint, const Dynamics& dynamics, const Lanes& gap,
                        const Lanes& active, bool isFriction) const {
    const int count = layout_->jointCount();
    for (int i = 0; i < count; ++i) constraint.response[i] = constraint.jacobian[i];
    dynamics.solve(constraint.response);
    // The tiny start keeps the gain finite where no joint can move the point.
    Lanes softness = Lanes::Constant(1e-12);
    for (int i = 0; i < count; ++i) softness += constraint.jacobian[i] * constraint.response[i];
    constraint.gain = active / softness;
    // A gap may close within the substep; an overlap opens gradually.
    constraint.target = -(gap.max(0) + kOverlapRecovery * gap.min(0)) * perSubstep_;
    constraint.impulse.setZero();
    constraint.isFriction = isFriction;
  }

  void addGroundContacts(const Dynamics& dynamics) {
    for (int i = 0; i < layout_->jointCount(); ++i) {
      const Dynamics::Body& body = dynamics.body(i);
      heights_[i] = body.offset.y;
      if (dynamics.parent(i) >= 0) heights_[i] += heights_[dynamics.parent(i)];
      if (layout_->links[i].shape == Shape::None) continue;
      for (const Lanes2& end : shapes_[i].ends) {
        Lanes2 point = body.xAxis.rotate(end);
        point.y -= shapes_[i].radius;
        const Lanes gap = heights_[i] + point.y;
        if ((gap - shapes_[i].radius).minCoeff<Eigen::PropagateNumbers>() >= 0) continue;
        const Lanes active = (gap < shapes_[i].radius).cast<double>();
        addPointConstraint(dynamics, i, point, gap, active, false);
        addPointConstraint(dynamics, i, point, Lanes::Zero(), active, true);
      }
    }
  }

  void addPointConstraint(const Dynamics& dynamics, int link, Lanes2 lever, const Lanes& gap,
                          const Lanes& active, bool isFriction) {
    const Lanes2 push =
        isFriction ? Lanes2{Lanes::Ones(), Lanes::Zero()} : Lanes2{Lanes::Zero(), Lanes::Ones()};
    Constraint& constraint = startConstraint();
    for (int j = link; j >= 0; j = dynamics.parent(j)) {
      constraint.jacobian[j] = dynamics.alongJoint(j, lever.cross(push), push);
      lever = lever + dynamics.body(j).offset;
    }
    finishConstraint(constraint, dynamics, gap, active, isFriction);
  }

  void addLimits(const Dynamics& dynamics, const JointLanes& position) {
    constexpr double kMargin = 0.3;  // more than a joint moves in one substep
    for (int i = 0; i < layout_->jointCount(); ++i) {
      const auto& limits = layout_->links[i].joint.limits;
      if (!limits) continue;
      const Lanes aboveLow = position[i] - limits->low;
      const Lanes belowHigh = limits->high - position[i];
      const Lanes gap = aboveLow.min(belowHigh);
      if (gap.minCoeff<Eigen::PropagateNumbers>() >= kMargin) continue;
      Constraint& constraint = startConstraint();
      constraint.jacobian[i] = 2 * (aboveLow < belowHigh).cast<double>() - 1;
      finishConstraint(constraint, dynamics, gap, (gap < kMargin).cast<double>(), false);
    }
  }

  void relax(int index, JointLanes& speed) {
    const int count = layout_->jointCount();
    Constraint& constraint = constraints_[index];
    Lanes shortfall = constraint.target;
    for (int i = 0; i < count; ++i) shortfall -= constraint.jacobian[i] * speed[i];
    Lanes impulse = constraint.impulse + constraint.gain * shortfall;
    if (constraint.isFriction) {
      const Lanes most = groundFriction_ * constraints_[index - 1].impulse;
      impulse = impulse.min(most).max(-most);
    } else {
      impulse = impulse.max(0);
    }
    const Lanes change = impulse - constraint.impulse;
    constraint.impulse = impulse;
    for (int i = 0; i < count; ++i) speed[i] += constraint.response[i] * change;
  }

  Lanes groundFriction_;
  Lanes perSubstep_;
  JointLanes heights_;
  std::array<Spheres, kMaxJoints> shapes_;
  /// For each link: two ends with a normal force and friction each, and a limit.
  std::array<Constraint, size_t{5} * kMaxJoints> constraints_;
  const Mechanism* layout_ = nullptr;
  int used_ = 0;
  bool any_ = false;
};

}  // namespace ballast::ODE_VARIANT
