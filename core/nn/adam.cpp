#include "core/nn/adam.h"

#include <cmath>

#include "core/base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/adam.cpp"
#include <hwy/foreach_target.h>

#include "core/nn/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

/// Calls `body(tag, i)` for whole vectors, and then for each number that is left.
template <class Body>
HWY_INLINE void inVectors(size_t size, Body body) {
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) body(kFloats, i);
  for (; i < size; ++i) body(hn::CappedTag<float, 1>(), i);
}

float squaredNorm(std::span<const float> values) {
  auto sums = hn::Zero(kFloats);
  size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    const auto part = hn::LoadU(kFloats, &values[i]);
    sums = hn::MulAdd(part, part, sums);
  }
  float sum = sumOfLanes(sums);
  for (; i < values.size(); ++i) sum += values[i] * values[i];
  return sum;
}

void adamStep(std::span<float> parameters, const float* gradient, float* means, float* squares,
              float shortening, double learningRate, int steps) {
  constexpr float kMeanDecay = 0.9F;
  constexpr float kSquareDecay = 0.999F;
  // Both averages start at zero; these factors undo that bias.
  const auto stepSize = static_cast<float>(learningRate / (1 - std::pow(kMeanDecay, steps)));
  const auto unbias = static_cast<float>(1 / (1 - std::pow(kSquareDecay, steps)));
  inVectors(parameters.size(), [=](auto tag, size_t i) HWY_ATTR {
    const auto average = [=](float* stored, float kept, auto latest) HWY_ATTR {
      auto value = hn::MulAdd(hn::Set(tag, kept), hn::LoadU(tag, stored + i),
                              hn::Mul(hn::Set(tag, 1 - kept), latest));
      // A dead unit's averages would fade into denormal numbers, which are slow.
      value = hn::IfThenZeroElse(hn::Lt(hn::Abs(value), hn::Set(tag, 1e-30F)), value);
      hn::StoreU(value, tag, stored + i);
      return value;
    };
    const auto slope = hn::Mul(hn::LoadU(tag, gradient + i), hn::Set(tag, shortening));
    const auto mean = average(means, kMeanDecay, slope);
    const auto square = average(squares, kSquareDecay, hn::Mul(slope, slope));
    const auto size = hn::Add(hn::Sqrt(hn::Mul(square, hn::Set(tag, unbias))), hn::Set(tag, 1e-8F));
    hn::StoreU(
        hn::NegMulAdd(hn::Set(tag, stepSize), hn::Div(mean, size), hn::LoadU(tag, &parameters[i])),
        tag, &parameters[i]);
  });
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(squaredNorm);
HWY_EXPORT(adamStep);

void Adam::step(std::span<float> parameters, std::span<const float> gradient, double learningRate,
                double maxNorm) {
  const double norm = std::sqrt(HWY_DYNAMIC_DISPATCH(squaredNorm)(gradient));
  if (!std::isfinite(norm)) throw LossNotFinite();
  HWY_DYNAMIC_DISPATCH(adamStep)
  (parameters, gradient.data(), mean_.data(), meanSquare_.data(),
   static_cast<float>(norm > maxNorm ? maxNorm / norm : 1), learningRate, ++steps_);
}

}  // namespace ballast
#endif
