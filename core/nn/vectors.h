// Vectors of floats. Highway includes this file once for each instruction set, hence the guard
// that toggles.
#if defined(BALLAST_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef BALLAST_VECTORS
#undef BALLAST_VECTORS
#else
#define BALLAST_VECTORS
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kFloats;
using Vector = hn::Vec<decltype(kFloats)>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }

HWY_INLINE float sumOfLanes(Vector x) { return hn::GetLane(hn::SumOfLanes(kFloats, x)); }

/// exp(-|x|), which cannot overflow.
HWY_INLINE Vector decay(Vector x) {
  return hn::Exp(kFloats, hn::Max(hn::Neg(hn::Abs(x)), all(-80)));
}

/// The even lanes of `low` and then of `high`; and their odd lanes.
HWY_INLINE void unzip(Vector low, Vector high, Vector& even, Vector& odd) {
#if HWY_TARGET == HWY_SCALAR
  even = low;
  odd = high;
#else
  even = hn::ConcatEven(kFloats, high, low);
  odd = hn::ConcatOdd(kFloats, high, low);
#endif
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
