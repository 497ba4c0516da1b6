#pragma once

#include "core/physics/simulator.h"

// The simulators behind makeSimulator. The caller owns what they return.
namespace ballast {

Simulator* newBulletSimulator(const Mechanism& layout);

Simulator* newOdeSimulator();

// What that chooses from: ode_simulator.cpp, compiled once for each width of vector.
Simulator* newOdeSimulatorBaseline();
Simulator* newOdeSimulatorAvx2();
Simulator* newOdeSimulatorAvx512();

}  // namespace ballast
