// Integrates the equations of motion. The build compiles this file once for each width of vector,
// under the names ODE_VARIANT and NEW_ODE_SIMULATOR.
#include "core/physics/engines.h"
#include "core/physics/ode_contacts.h"

namespace ballast::ODE_VARIANT {

class OdeSimulator final : public Simulator {
 public:
  // Flattened, so that no shared inline function is ever emitted with wide instructions.
  [[gnu::flatten]] void step(Models models, const Rows<double>& forces, Rows<double>& states,
                             std::span<uint8_t> diverged) override {
    if (models.empty()) return;
    count_ = models[0]->jointCount();
    dynamics_.setLayout(*models[0]);
    contacts_.setLayout(*models[0]);
    loaded_.fill(nullptr);
    for (int first = 0; first < states.count(); first += kLanes) {
      const int used = std::min(kLanes, states.count() - first);
      int most = 0;
      for (int lane = 0; lane < kLanes; ++lane) {
        // Spare lanes repeat the last row, and are not stored.
        const int row = first + std::min(lane, used - 1);
        load(lane, *models[row], states[row], forces[row]);
        most = std::max(most, substeps_[lane]);
      }
      grip_ = kFrictionGrip / substep_;
      fastest_.setZero();
      for (int done = 1; done <= most; ++done) {
        integrate(models[0]->integrator);
        for (int lane = 0; lane < used; ++lane) {
          if (substeps_[lane] == done) diverged[first + lane] = !store(lane, states[first + lane]);
        }
      }
    }
  }

 private:
  struct Bearing {
    Lanes damping, friction, leastInertia, speedLimit;
  };

  void load(int lane, const Mechanism& model, std::span<const double> state,
            std::span<const double> force) {
    for (int i = 0; i < count_; ++i) {
      position_[i][lane] = state[i];
      speed_[i][lane] = state[count_ + i];
      applied_[i][lane] = force[i];
    }
    if (loaded_[lane] == &model && !model.refines) return;
    substeps_[lane] = substepsFrom(model, state);
    substep_[lane] = model.timeStep / substeps_[lane];
    if (loaded_[lane] == &model) return;
    loaded_[lane] = &model;
    dynamics_.setModel(lane, model);
    contacts_.setModel(lane, model);
    for (int i = 0; i < count_; ++i) {
      const Joint& joint = model.links[i].joint;
      bearings_[i].damping[lane] = joint.damping;
      bearings_[i].friction[lane] = joint.friction;
      bearings_[i].leastInertia[lane] = joint.leastInertia;
      bearings_[i].speedLimit[lane] = joint.speedLimit;
    }
  }

  bool store(int lane, std::span<double> state) const {
    if (!(fastest_[lane] <= kDivergedSpeed)) return false;
    for (int i = 0; i < count_; ++i) {
      state[i] = position_[i][lane];
      state[count_ + i] = speed_[i][lane];
    }
    return true;
  }

  [[gnu::noinline, gnu::flatten]] void accelerate(const JointLanes& position,
                                                  const JointLanes& speed) {
    for (int i = 0; i < count_; ++i) {
      const Bearing& bearing = bearings_[i];
      const Lanes rubbing = grip_ * bearing.leastInertia * speed[i];
      acceleration_[i] = applied_[i] - bearing.damping * speed[i] -
                         rubbing.min(bearing.friction).max(-bearing.friction);
    }
    dynamics_.update(position, speed, acceleration_);
    dynamics_.solve(acceleration_);
  }

  void limitSpeeds() {
    for (int i = 0; i < count_; ++i) {
      // Adding zero times the speed carries a NaN along, which `max` may drop.
      fastest_ = speed_[i].abs().max(fastest_) + 0 * (speed_[i] + fastest_);
      speed_[i] = speed_[i].min(bearings_[i].speedLimit).max(-bearings_[i].speedLimit);
    }
  }

  void advance(JointLanes& value, const JointLanes& rate) const {
    for (int i = 0; i < count_; ++i) value[i] += substep_ * rate[i];
  }

  void integrate(Integrator integrator) {
    accelerate(position_, speed_);
    switch (integrator) {
      case Integrator::Euler:
        advance(position_, speed_);
        advance(speed_, acceleration_);
        limitSpeeds();
        break;
      case Integrator::SemiImplicitEuler:
        advance(speed_, acceleration_);
        contacts_.resolve(dynamics_, position_, substep_, speed_);
        limitSpeeds();
        advance(position_, speed_);
        break;
      case Integrator::RungeKutta4:
        finishRungeKutta();
        limitSpeeds();
        break;
    }
  }

  /// The three further stages of the classical method, after the one at the substep's start.
  void finishRungeKutta() {
    for (int i = 0; i < count_; ++i) {
      stageSpeed_[i] = speed_[i];
      meanSpeed_[i] = speed_[i] * (1.0 / 6);
      meanAcceleration_[i] = acceleration_[i] * (1.0 / 6);
    }
    for (int stage = 0; stage < 3; ++stage) {
      const Lanes ahead = substep_ * (stage < 2 ? 0.5 : 1.0);
      const double weight = stage < 2 ? 1.0 / 3 : 1.0 / 6;
      for (int i = 0; i < count_; ++i) {
        stagePosition_[i] = position_[i] + ahead * stageSpeed_[i];
        stageSpeed_[i] = speed_[i] + ahead * acceleration_[i];
      }
      accelerate(stagePosition_, stageSpeed_);
      for (int i = 0; i < count_; ++i) {
        meanSpeed_[i] += weight * stageSpeed_[i];
        meanAcceleration_[i] += weight * acceleration_[i];
      }
    }
    advance(position_, meanSpeed_);
    advance(speed_, meanAcceleration_);
  }

  Dynamics dynamics_;
  Contacts contacts_;
  std::array<Bearing, kMaxJoints> bearings_;
  JointLanes position_, speed_, applied_, acceleration_;
  JointLanes stagePosition_, stageSpeed_, meanSpeed_, meanAcceleration_;
  Lanes substep_, grip_, fastest_;
  std::array<const Mechanism*, kLanes> loaded_{};
  std::array<int, kLanes> substeps_{};
  int count_ = 0;
};

}  // namespace ballast::ODE_VARIANT

// Without parentheses, `new` leaves the large scratch arrays untouched.
[[gnu::flatten]] ballast::Simulator* ballast::NEW_ODE_SIMULATOR() {
  return new ODE_VARIANT::OdeSimulator;
}
