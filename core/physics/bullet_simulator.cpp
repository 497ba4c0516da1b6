// Bullet's Featherstone dynamics and its contact solver, driven without a btDynamicsWorld. A world
// caches contacts between steps, which would make a restored state replay differently.
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <BulletDynamics/Featherstone/btMultiBody.h>
#include <BulletDynamics/Featherstone/btMultiBodyConstraintSolver.h>
#include <BulletDynamics/Featherstone/btMultiBodyJointLimitConstraint.h>
#include <BulletDynamics/Featherstone/btMultiBodyLinkCollider.h>

#include <algorithm>

#include "core/physics/engines.h"
#include "core/physics/stepping.h"

namespace ballast {
namespace {

static_assert(std::is_same_v<btScalar, double>, "float silently freezes joints with tiny inertia");

btVector3 toBullet(Vec2 v) { return {v.x, v.y, 0}; }

class BulletSimulator final : public Simulator {
 public:
  explicit BulletSimulator(const Mechanism& layout)
      : body_(layout.jointCount(), 0, {0, 0, 0}, /*fixedBase=*/true, /*canSleep=*/false),
        manifolds_(2 * layout.links.size()) {
    const btQuaternion aligned = btQuaternion::getIdentity();
    const btVector3 later(0, 0, 0);  // `configure` sets the sizes
    for (int i = 0; i < layout.jointCount(); ++i) {
      const Link& link = layout.links[i];
      if (link.joint.isHinge()) {
        body_.setupRevolute(i, 0, later, link.parent, aligned, {0, 0, link.joint.turn()}, later,
                            later);
      } else {
        body_.setupPrismatic(i, 0, later, link.parent, aligned, toBullet(link.joint.axis), later,
                             later, false);
      }
    }
    body_.finalizeMultiDof();
    // Bullet's defaults would drain energy and cap speeds without a word.
    body_.setLinearDamping(0);
    body_.setAngularDamping(0);
    body_.setMaxCoordinateVelocity(BT_LARGE_FLOAT);
    body_.setMaxAppliedImpulse(BT_LARGE_FLOAT);

    for (int i = 0; i < layout.jointCount(); ++i) {
      colliders_.push_back(std::make_unique<btMultiBodyLinkCollider>(&body_, i));
      limits_.emplace_back();
      if (const auto& range = layout.links[i].joint.limits) {
        limits_[i] =
            std::make_unique<btMultiBodyJointLimitConstraint>(&body_, i, range->low, range->high);
        limits_[i]->finalizeMultiDof();
        limits_[i]->setMaxAppliedImpulse(BT_LARGE_FLOAT);
      }
    }
    solverSettings_.m_numIterations = kContactIterations;
    solverSettings_.m_erp = solverSettings_.m_erp2 = kOverlapRecovery;
    solverSettings_.m_leastSquaresResidualThreshold = 1e-12;
    solverSettings_.m_splitImpulse = 0;
    solverSettings_.m_solverMode = 0;  // one friction direction, which lies in the plane
  }

  void step(Models models, const Rows<double>& forces, Rows<double>& states,
            std::span<uint8_t> diverged) override {
    for (int row = 0; row < states.count(); ++row) {
      if (row == 0 || models[row] != models[row - 1]) configure(*models[row]);
      diverged[row] = !stepOne(*models[row], forces[row], states[row]);
    }
  }

 private:
  /// Bullet puts each link's frame at its centre of mass.
  void configure(const Mechanism& model) {
    for (int i = 0; i < model.jointCount(); ++i) {
      const Link& link = model.links[i];
      const Vec2 parentCentre = link.parent < 0 ? Vec2{} : model.links[link.parent].centre();
      btMultibodyLink& target = body_.getLink(i);
      target.m_mass = link.mass;
      target.m_inertiaLocal = {link.inertia, link.inertia, link.inertia};
      target.m_dVector = toBullet(link.centre());
      target.m_eVector = toBullet(link.joint.anchor - parentCentre);
      if (link.joint.isHinge())
        target.setAxisBottom(0, target.getAxisTop(0).cross(target.m_dVector));
    }
  }

  bool stepOne(const Mechanism& model, std::span<const double> force, std::span<double> state) {
    const int count = model.jointCount();
    for (int i = 0; i < count; ++i) {
      body_.setJointPos(i, state[i]);
      body_.setJointVel(i, state[count + i]);
    }
    const int substeps = substepsFrom(model, state);
    const double substep = model.timeStep / substeps;
    for (int done = 0; done < substeps; ++done) {
      applyForces(model, force, substep);
      body_.computeAccelerationsArticulatedBodyAlgorithmMultiDof(substep, scalars_, vectors_,
                                                                 matrices_, false, false, false);
      resolveContacts(model, substep);
      for (int i = 0; i < count; ++i) {
        const double speed = body_.getJointVel(i);
        if (!(std::abs(speed) <= kDivergedSpeed)) return false;
        const double limit = model.links[i].joint.speedLimit;
        body_.setJointVel(i, std::clamp(speed, -limit, limit));
        body_.setJointPos(i, body_.getJointPos(i) + substep * body_.getJointVel(i));
      }
    }
    for (int i = 0; i < count; ++i) {
      state[i] = body_.getJointPos(i);
      state[count + i] = body_.getJointVel(i);
    }
    return true;
  }

  void applyForces(const Mechanism& model, std::span<const double> force, double substep) {
    body_.clearForcesAndTorques();
    for (int i = 0; i < model.jointCount(); ++i) {
      const Joint& joint = model.links[i].joint;
      const double speed = body_.getJointVel(i);
      const double rubbing = kFrictionGrip / substep * joint.leastInertia * speed;
      body_.addLinkForce(i, {0, -model.gravity * model.links[i].mass, 0});
      body_.addJointTorque(i, force[i] - joint.damping * speed -
                                  std::clamp(rubbing, -joint.friction, joint.friction));
    }
  }

  void resolveContacts(const Mechanism& model, double substep) {
    touching_.clear();
    atLimit_.clear();
    if (model.groundFriction) findGroundContacts(model, *model.groundFriction);
    for (int i = 0; i < model.jointCount(); ++i) {
      const auto& range = model.links[i].joint.limits;
      const double position = body_.getJointPos(i);
      if (range && (position <= range->low || position >= range->high)) {
        atLimit_.push_back(limits_[i].get());
      }
    }
    if (touching_.empty() && atLimit_.empty()) return;
    // One collider is enough to introduce the whole body to the solver.
    std::array<btCollisionObject*, 2> objects = {colliders_[0].get(), &ground_};
    solverSettings_.m_timeStep = substep;
    solver_.solveMultiBodyGroup(objects.data(), objects.size(), touching_.data(),
                                static_cast<int>(touching_.size()), nullptr, 0, atLimit_.data(),
                                static_cast<int>(atLimit_.size()), solverSettings_, nullptr,
                                nullptr);
    body_.processDeltaVeeMultiDof2();
  }

  /// A link meets the flat ground with a sphere at each end.
  void findGroundContacts(const Mechanism& model, double friction) {
    body_.forwardKinematics(rotations_, origins_);
    const btVector3 up(0, 1, 0);
    for (int i = 0; i < model.jointCount(); ++i) {
      const Link& link = model.links[i];
      if (link.shape == Shape::None) continue;
      for (const Vec2 end : {link.from, link.to}) {
        const btVector3 lowest =
            body_.getLink(i).m_cachedWorldTransform(toBullet(end - link.centre())) -
            up * link.radius;
        if (lowest.y() >= link.radius) continue;
        btManifoldPoint point(lowest, lowest, up, lowest.y());
        point.m_positionWorldOnA = lowest;
        point.m_positionWorldOnB = lowest - up * lowest.y();
        // Set directly: Bullet would multiply two surfaces' values and cap the product.
        point.m_combinedFriction = friction;
        btPersistentManifold& manifold = manifolds_[touching_.size()];
        manifold.setBodies(colliders_[i].get(), &ground_);
        manifold.setContactProcessingThreshold(BT_LARGE_FLOAT);
        manifold.clearManifold();
        manifold.addManifoldPoint(point);
        touching_.push_back(&manifold);
      }
    }
  }

  btMultiBody body_;
  btCollisionObject ground_;
  std::vector<std::unique_ptr<btMultiBodyLinkCollider>> colliders_;
  std::vector<std::unique_ptr<btMultiBodyJointLimitConstraint>> limits_;
  std::vector<btPersistentManifold> manifolds_;
  btMultiBodyConstraintSolver solver_;
  btContactSolverInfo solverSettings_;

  std::vector<btPersistentManifold*> touching_;
  std::vector<btMultiBodyConstraint*> atLimit_;
  btAlignedObjectArray<btScalar> scalars_;
  btAlignedObjectArray<btVector3> vectors_;
  btAlignedObjectArray<btVector3> origins_;
  btAlignedObjectArray<btMatrix3x3> matrices_;
  btAlignedObjectArray<btQuaternion> rotations_;
};

}  // namespace

Simulator* newBulletSimulator(const Mechanism& layout) { return new BulletSimulator(layout); }

}  // namespace ballast
