#pragma once

#include "core/physics/kinematics.h"
#include "core/physics/simulator.h"

namespace ballast::test {

using State = std::vector<double>;

/// The state after `steps` control steps under constant forces. Throws if it diverges.
inline State simulate(Engine engine, const Mechanism& model, const State& start, int steps,
                      const std::vector<double>& force = {}) {
  const auto simulator = makeSimulator(engine, model);
  Rows<double> states(1, static_cast<int>(start.size()));
  Rows<double> forces(1, model.jointCount());
  states.setRow(0, start);
  forces.setRow(0, force);
  const std::array models = {&model};
  std::array<uint8_t, 1> diverged{};
  for (int step = 0; step < steps; ++step) {
    simulator->step(models, forces, states, diverged);
    if (diverged[0] != 0) throw std::runtime_error("the simulation diverged");
  }
  return {states[0].begin(), states[0].end()};
}

/// From the poses alone, by a central difference: no mass matrix of either simulator takes part.
inline double kineticEnergy(const Mechanism& model, const State& state) {
  constexpr double kInstant = 1e-6;
  const auto posesAt = [&](double time) {
    State moved = state;
    for (int i = 0; i < model.jointCount(); ++i) moved[i] += time * state[model.jointCount() + i];
    return posesOf(model, moved);
  };
  const Poses before = posesAt(-kInstant / 2);
  const Poses after = posesAt(kInstant / 2);
  double energy = 0;
  for (int i = 0; i < model.jointCount(); ++i) {
    const Link& link = model.links[i];
    const Vec2 velocity =
        (after[i].toWorld(link.centre()) - before[i].toWorld(link.centre())) * (1 / kInstant);
    const double spin = (after[i].angle - before[i].angle) / kInstant;
    energy += (link.mass * velocity.dot(velocity) + link.inertia * spin * spin) / 2;
  }
  return energy;
}

inline double totalEnergy(const Mechanism& model, const State& state) {
  const Poses poses = posesOf(model, state);
  double energy = kineticEnergy(model, state);
  for (int i = 0; i < model.jointCount(); ++i) {
    energy += model.links[i].mass * model.gravity * poses[i].toWorld(model.links[i].centre()).y;
  }
  return energy;
}

inline double largestDifference(const State& a, const State& b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

}  // namespace ballast::test
