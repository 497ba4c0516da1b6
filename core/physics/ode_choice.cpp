// Picks the ODE simulator with the widest vectors. Highway remembers which target it chose, while
// asking the processor again would cost as much as thousands of steps on a virtual machine.
#include "core/physics/engines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/physics/ode_choice.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

namespace ballast::HWY_NAMESPACE {

Simulator* newSimulator() {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3
  return newOdeSimulatorAvx512();
#elif HWY_ARCH_X86_64 && HWY_TARGET == HWY_AVX2
  return newOdeSimulatorAvx2();
#else
  return newOdeSimulatorBaseline();
#endif
}

}  // namespace ballast::HWY_NAMESPACE

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(newSimulator);

Simulator* newOdeSimulator() { return HWY_DYNAMIC_DISPATCH(newSimulator)(); }

}  // namespace ballast
#endif
