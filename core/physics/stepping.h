#pragma once

#include <span>

#include "core/physics/mechanism.h"

// How a control step is cut into substeps, and the rules that both simulators apply within them.
namespace ballast {

/// Derives what follows from the masses and lengths: each joint's least inertia, and enough
/// substeps for the fastest swing that gravity, the motors and damping can cause, and for friction
/// to hold.
void prepare(Mechanism& mechanism);

/// The substeps for one control step from `state`: more while a joint spins fast.
int substepsFrom(const Mechanism& mechanism, std::span<const double> state);

/// The inertia that a joint carries when the mechanism is at rest and its other joints are locked.
double carriedInertia(const Mechanism& mechanism, int joint);

constexpr int kMaxSubsteps = 2000;

/// A blown-up simulation often stays finite, so divergence is a bound, in m/s or rad/s.
constexpr double kDivergedSpeed = 1000;

/// Dry friction grows with speed at this share of the slope that would stop the joint within one
/// substep. It cannot chatter, and it becomes Coulomb's law as the substep shrinks.
constexpr double kFrictionGrip = 0.5;
/// So a joint that friction should hold still creeps. Substeps keep that below this, in m/s or
/// rad/s.
constexpr double kCreepSpeed = 0.05;

/// The share of a contact's or a limit's overlap that one substep undoes.
constexpr double kOverlapRecovery = 0.2;
constexpr int kContactIterations = 20;

}  // namespace ballast
