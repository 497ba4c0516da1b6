#pragma once

#include <array>
#include <cstdint>

namespace ballast {

/// What a stream is for. Each use has its own, so adding draws to one changes no other.
enum class Purpose : uint32_t {
  Weights,
  ModelSets,
  ModelChoice,
  Exploration,
  Minibatches,
  TrainingStart,
  TrainingNoise,
  EvaluationStart,
  EvaluationNoise,
  Bootstrap,
  ModelWeights,
  Validation,
  ActionSamples,
  BreakingPoints,
};

/// A stream of random numbers that is addressed, not shared: the same address gives the same
/// numbers on any thread and in any order of work. It counts through the Philox generator.
class Random {
 public:
  using result_type = uint32_t;

  Random(uint32_t seed, Purpose purpose, uint64_t cell = 0, uint32_t episode = 0)
      : key_{seed, static_cast<uint32_t>(purpose)},
        counter_{0, episode, static_cast<uint32_t>(cell), static_cast<uint32_t>(cell >> 32U)} {}

  static constexpr uint32_t min() { return 0; }
  static constexpr uint32_t max() { return UINT32_MAX; }
  uint32_t operator()() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  /// Strictly between 0 and 1.
  double uniform() { return ((*this)() + 0.5) * 0x1p-32; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// One of 0 to count - 1.
  int below(int count) { return static_cast<int>((uint64_t{(*this)()} * count) >> 32U); }
  double normal();

  /// std::shuffle draws differently in each standard library, which would change results.
  template <class Range>
  void shuffle(Range& items) {
    for (int i = static_cast<int>(items.size()) - 1; i > 0; --i) {
      std::swap(items[i], items[below(i + 1)]);
    }
  }

 private:
  void refill();

  std::array<uint32_t, 2> key_;
  std::array<uint32_t, 4> counter_;
  std::array<uint32_t, 8> block_{};
  uint32_t used_ = 8;
};

}  // namespace ballast
