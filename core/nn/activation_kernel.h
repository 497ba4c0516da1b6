// The activations on vectors. Highway includes this file once for each instruction set, hence the
// guard that toggles.
#if defined(BALLAST_ACTIVATION_KERNEL) == defined(HWY_TARGET_TOGGLE)
#ifdef BALLAST_ACTIVATION_KERNEL
#undef BALLAST_ACTIVATION_KERNEL
#else
#define BALLAST_ACTIVATION_KERNEL
#endif

#include "core/nn/activation.h"
#include "core/nn/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

/// A minimax rational fit to tanh on [-8, 8]. It is within 5e-7 of tanh everywhere.
HWY_INLINE Vector tanh(Vector x) {
  x = hn::Min(hn::Max(x, all(-8)), all(8));
  const Vector square = hn::Mul(x, x);
  Vector above = hn::MulAdd(square, all(46.3971742F), all(11951.1592F));
  above = hn::MulAdd(square, above, all(522810.123F));
  above = hn::MulAdd(square, above, all(4043276.69F));
  // A leading coefficient of 1 leaves a sum, which does not compete with the products.
  Vector below = square + all(967.617975F);
  below = hn::MulAdd(square, below, all(96374.7197F));
  below = hn::MulAdd(square, below, all(1870565.82F));
  below = hn::MulAdd(square, below, all(4043276.69F));
  return hn::Div(hn::Mul(x, above), below);
}

HWY_INLINE Vector bySign(Vector x, Vector positive, Vector otherwise) {
  return hn::IfThenElse(hn::Gt(x, all(0)), positive, otherwise);
}

HWY_INLINE Vector sigmoid(Vector x) {
  // Far out it is exact, or SiLU would multiply the fit's small error by a large x.
  return hn::IfThenElse(hn::Abs(x) < all(16), hn::MulAdd(tanh(x * all(0.5F)), all(0.5F), all(0.5F)),
                        bySign(x, all(1), all(0)));
}

/// The normal distribution function, within 1e-7 (Abramowitz and Stegun, 26.2.17).
HWY_INLINE Vector normalShare(Vector x, Vector density) {
  const Vector t = hn::Div(all(1), hn::MulAdd(hn::Abs(x), all(0.2316419F), all(1)));
  Vector sum = all(1.330274429F);
  for (const float coefficient : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F, 0.0F}) {
    sum = hn::MulAdd(sum, t, all(coefficient));
  }
  const Vector tail = hn::Mul(density, sum);
  return bySign(x, hn::Sub(all(1), tail), tail);
}

struct Activated {
  Vector value;
  Vector slope;
};

template <Activation kKind>
HWY_INLINE Activated activated(Vector x) {
  if constexpr (kKind == Activation::Tanh) {
    const Vector value = tanh(x);
    return {value, hn::NegMulAdd(value, value, all(1))};
  } else if constexpr (kKind == Activation::Relu) {
    return {hn::Max(x, all(0)), bySign(x, all(1), all(0))};
  } else if constexpr (kKind == Activation::LeakyRelu) {
    const Vector slope = bySign(x, all(1), all(0.01F));
    return {hn::Mul(x, slope), slope};
  } else if constexpr (kKind == Activation::Elu) {
    const Vector small = decay(x);
    return {bySign(x, x, hn::Sub(small, all(1))), bySign(x, all(1), small)};
  } else if constexpr (kKind == Activation::Gelu) {
    const Vector density = hn::Mul(decay(hn::Mul(hn::Mul(x, x), all(0.5F))), all(0.39894228F));
    const Vector share = normalShare(x, density);
    return {hn::Mul(x, share), hn::MulAdd(x, density, share)};
  } else if constexpr (kKind == Activation::Silu) {
    const Vector gate = sigmoid(x);
    const Vector value = hn::Mul(x, gate);
    return {value, hn::MulAdd(value, hn::Sub(all(1), gate), gate)};
  } else if constexpr (kKind == Activation::Sigmoid) {
    const Vector value = sigmoid(x);
    return {value, hn::NegMulAdd(value, value, value)};
  } else if constexpr (kKind == Activation::Softplus) {
    return {hn::Add(hn::Max(x, all(0)), hn::Log1p(kFloats, decay(x))), sigmoid(x)};
  } else {
    return {x, all(1)};
  }
}

template <Activation kKind>
HWY_NOINLINE void activateAs(float* values, ptrdiff_t size, float* slopes) {
  for (ptrdiff_t i = 0; i < size; i += kLanes) {
    const Activated result = activated<kKind>(hn::Load(kFloats, values + i));
    hn::Store(result.value, kFloats, values + i);
    if (slopes != nullptr) hn::Store(result.slope, kFloats, slopes + i);
  }
}

/// Activates `values` in place, and keeps the derivatives unless `slopes` is null.
HWY_INLINE void activate(Activation kind, float* values, ptrdiff_t size, float* slopes) {
  using enum Activation;
  switch (kind) {
    case Relu: return activateAs<Relu>(values, size, slopes);
    case LeakyRelu: return activateAs<LeakyRelu>(values, size, slopes);
    case Elu: return activateAs<Elu>(values, size, slopes);
    case Gelu: return activateAs<Gelu>(values, size, slopes);
    case Silu: return activateAs<Silu>(values, size, slopes);
    case Sigmoid: return activateAs<Sigmoid>(values, size, slopes);
    case Softplus: return activateAs<Softplus>(values, size, slopes);
    case Identity: return activateAs<Identity>(values, size, slopes);
    case Tanh: return activateAs<Tanh>(values, size, slopes);
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
