#pragma once

#include <span>
#include <vector>

namespace ballast {

/// The Adam optimiser (Kingma and Ba 2015) for one vector of parameters.
class Adam {
 public:
  explicit Adam(size_t size) : mean_(size), meanSquare_(size) {}

  /// One step down `gradient`, which is first shortened to at most `maxNorm`.
  /// Throws LossNotFinite, and changes nothing, unless the gradient is finite.
  void step(std::span<float> parameters, std::span<const float> gradient, double learningRate,
            double maxNorm);

 private:
  std::vector<float> mean_;
  std::vector<float> meanSquare_;
  int steps_ = 0;
};

}  // namespace ballast
