#include "core/physics/simulator.h"

#include "core/physics/engines.h"

namespace ballast {

std::vector<Option> options(Engine /*tag*/) {
  return {{"ode", "ODE", "The ideal equations of motion, solved for many episodes at once."},
          {"bullet", "Bullet", "The Bullet physics engine, with the reality gap."}};
}

std::unique_ptr<Simulator> makeSimulator(Engine engine, const Mechanism& layout) {
  return std::unique_ptr<Simulator>(engine == Engine::Ode ? newOdeSimulator()
                                                          : newBulletSimulator(layout));
}

}  // namespace ballast
