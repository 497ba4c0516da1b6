#include "core/physics/simulator.h"

#include <hwy/targets.h>

#include "core/physics/engines.h"

namespace ballast {
namespace {

Simulator* newOdeSimulator() {
#ifdef BALLAST_X86
  const int64_t supported = hwy::SupportedTargets();
  if ((supported & HWY_AVX3) != 0) return newOdeSimulatorAvx512();
  if ((supported & HWY_AVX2) != 0) return newOdeSimulatorAvx2();
#endif
  return newOdeSimulatorBaseline();
}

}  // namespace

std::vector<Option> options(Engine /*tag*/) {
  return {{"ode", "ODE", "The ideal equations of motion, solved for many episodes at once."},
          {"bullet", "Bullet", "The Bullet physics engine, with the reality gap."}};
}

std::unique_ptr<Simulator> makeSimulator(Engine engine, const Mechanism& layout) {
  return std::unique_ptr<Simulator>(engine == Engine::Ode ? newOdeSimulator()
                                                          : newBulletSimulator(layout));
}

}  // namespace ballast
