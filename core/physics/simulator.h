#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/base/rows.h"
#include "core/physics/mechanism.h"

namespace ballast {

/// "ODE" means ordinary differential equations, not the Open Dynamics Engine.
enum class Engine { Ode, Bullet };
std::vector<Option> options(Engine);

/// One model for each row of a batch. All have the same links and differ only in their numbers.
using Models = std::span<const Mechanism* const>;

/// Steps batches of states. It remembers nothing between calls, so a row's result depends only on
/// that row's model, state and forces. Each thread needs its own simulator.
class Simulator {
 public:
  virtual ~Simulator() = default;

  /// Advances each state by one control step, under one constant force for each joint.
  /// A row that blows up keeps its state, and is marked in `diverged`.
  virtual void step(Models models, const Rows<double>& forces, Rows<double>& states,
                    std::span<uint8_t> diverged) = 0;
};

/// A simulator for models with the links of `layout`.
std::unique_ptr<Simulator> makeSimulator(Engine engine, const Mechanism& layout);

}  // namespace ballast
