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
    // All rows are turned into lanes first, and back last, for the reason that LaneRun gives.
    constexpr int kRows = kGroups * kLanes;
    for (int first = 0; first < states.count(); first += kRows) {
      const int count = std::min(kRows, states.count() - first);
      const int groups = (count + kLanes - 1) / kLanes;
      stage(states[first].data(), states.width(), count, 0, 2 * count_);
      stage(forces[first].data(), forces.width(), count, 2 * count_, count_);
      for (int group = 0; group < groups; ++group) {
        const int row = first + group * kLanes;
        stepGroup(
            group,
            loadModels(models.subspan(row, std::min(kLanes, states.count() - row)), states, row),
            models[0]->integrator);
      }
      unstage(states[first].data(), states.width(), diverged.subspan(first, count));
    }
  }

 private:
  static constexpr int kGroups = 64 / kLanes;
  /// One number for each row of several groups of lanes.
  using Staged = Eigen::Array<double, kLanes, kGroups>;

  struct Bearing {
    Lanes damping, friction, leastInertia, speedLimit;
  };

  /// Spare lanes repeat the last row.
  void stage(const double* rows, ptrdiff_t width, int count, int firstColumn, int columns) {
    for (int column = 0; column < columns; ++column) {
      double* target = staged_[firstColumn + column].data();
#pragma GCC unroll 8
      for (int row = 0; row < count; ++row) target[row] = rows[row * width + column];
      for (int row = count; row % kLanes != 0; ++row) target[row] = target[count - 1];
    }
  }

  void unstage(double* rows, ptrdiff_t width, std::span<uint8_t> diverged) {
    const int count = static_cast<int>(diverged.size());
    // The sum is quick to take, and keeps a NaN.
    const bool any =
        !(stagedFastest_.leftCols((count + kLanes - 1) / kLanes).sum() <= kDivergedSpeed);
    std::ranges::fill(diverged, 0);
    for (int row = 0; any && row < count; ++row)
      diverged[row] = static_cast<uint8_t>(!(stagedFastest_(row) <= kDivergedSpeed));
    for (int column = 0; column < 2 * count_; ++column) {
      double* source = staged_[column].data();
      // A row that blew up keeps its state.
      for (int row = 0; any && row < count; ++row) {
        if (diverged[row] != 0) source[row] = rows[row * width + column];
      }
#pragma GCC unroll 8
      for (int row = 0; row < count; ++row) rows[row * width + column] = source[row];
    }
  }

  /// Returns the most substeps that a lane needs.
  int loadModels(Models models, const Rows<double>& states, int firstRow) {
    // In a sweep, one group after another has the same model with a fixed step.
    if (models.size() == kLanes && !refines_ &&
        std::equal(loaded_.begin(), loaded_.end(), models.begin()))
      return mostSubsteps_;
    refines_ = false;
    // Spare lanes repeat the last row.
    const auto rowOf = [&](int lane) {
      return std::min(lane, static_cast<int>(models.size()) - 1);
    };
    for (LaneRun run; run.end < kLanes; run.first = run.end) {
      const Mechanism& model = *models[rowOf(run.first)];
      bool isLoaded = true;
      for (; run.end < kLanes && models[rowOf(run.end)] == &model; ++run.end)
        isLoaded = std::exchange(loaded_[run.end], &model) == &model && isLoaded;
      if (!isLoaded) loadModel(run, model);
      run.set(substep_, model.timeStep);
      run.set(substeps_, model.substeps);
      refines_ = refines_ || model.refines;
      for (int lane = run.first; model.refines && lane < run.end; ++lane)
        substeps_[lane] = substepsFrom(model, states[firstRow + rowOf(lane)]);
    }
    substep_ /= substeps_;
    grip_ = kFrictionGrip / substep_;
    return mostSubsteps_ = static_cast<int>(substeps_.maxCoeff());
  }

  void loadModel(LaneRun lanes, const Mechanism& model) {
    dynamics_.setModel(lanes, model);
    contacts_.setModel(lanes, model);
    for (int i = 0; i < count_; ++i) {
      const Joint& joint = model.links[i].joint;
      lanes.set(bearings_[i].damping, joint.damping);
      lanes.set(bearings_[i].friction, joint.friction);
      lanes.set(bearings_[i].leastInertia, joint.leastInertia);
      lanes.set(bearings_[i].speedLimit, joint.speedLimit);
    }
  }

  void stepGroup(int group, int most, Integrator integrator) {
    for (int i = 0; i < count_; ++i) {
      position_[i] = staged_[i].col(group);
      speed_[i] = staged_[count_ + i].col(group);
      applied_[i] = staged_[2 * count_ + i].col(group);
    }
    fastest_.setZero();
    const int least = most == 1 ? 1 : static_cast<int>(substeps_.minCoeff());
    for (int done = 1; done <= most; ++done) {
      integrate(integrator);
      if (done < least) continue;
      // A lane that is done runs on with the others, but its result stays as it was.
      const auto keep = [&](Staged& staged, const Lanes& value) {
        if (done == least) {
          staged.col(group) = value;
        } else {
          staged.col(group) = (substeps_ >= done).select(value, staged.col(group));
        }
      };
      for (int i = 0; i < count_; ++i) {
        keep(staged_[i], position_[i]);
        keep(staged_[count_ + i], speed_[i]);
      }
      keep(stagedFastest_, fastest_);
    }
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
  Lanes substeps_, substep_, grip_, fastest_;
  std::array<Staged, 3 * kMaxJoints> staged_;  // positions, speeds and forces
  Staged stagedFastest_;
  std::array<const Mechanism*, kLanes> loaded_{};
  bool refines_ = false;
  int mostSubsteps_ = 1;
  int count_ = 0;
};

}  // namespace ballast::ODE_VARIANT

// Without parentheses, `new` leaves the large scratch arrays untouched.
[[gnu::flatten]] ballast::Simulator* ballast::NEW_ODE_SIMULATOR() {
  return new ODE_VARIANT::OdeSimulator;
}
