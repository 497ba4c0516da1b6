#include "tests/benchmarks/peak.h"

#include <algorithm>
#include <chrono>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/benchmarks/peak.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Runs enough independent chains of multiply-adds to fill every unit. Returns the FLOP done.
double multiplyAdd(int rounds, float start, float* sink) {
  constexpr hn::CappedTag<float, 16> kFloats;
  constexpr int kChains = 12;
  hn::Vec<decltype(kFloats)> sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = hn::Set(kFloats, start + static_cast<float>(i));
  const auto factor = hn::Set(kFloats, start / 4);
  const auto offset = hn::Set(kFloats, start);
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, offset);
  }
  auto total = hn::Zero(kFloats);
#pragma GCC unroll 12
  for (const auto& sum : sums) total = hn::Add(total, sum);
  *sink = hn::GetLane(total);
  return 2.0 * kChains * rounds * static_cast<double>(hn::Lanes(kFloats));
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(multiplyAdd);

double measurePeak() {
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    float sink = 0;
    const auto start = std::chrono::steady_clock::now();
    const double work = HWY_DYNAMIC_DISPATCH(multiplyAdd)(20'000'000, 1, &sink);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, work / elapsed.count());
  }
  return best;
}

}  // namespace ballast
#endif
