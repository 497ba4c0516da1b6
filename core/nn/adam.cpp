#include "core/nn/adam.h"

#include <Eigen/Core>

namespace ballast {

void Adam::step(std::span<float> parameters, std::span<const float> gradient, double learningRate,
                double maxNorm) {
  constexpr float kEpsilon = 1e-8F;
  constexpr float kMeanDecay = 0.9F;
  constexpr float kSquareDecay = 0.999F;
  const auto size = std::ssize(parameters);
  const Eigen::Map<const Eigen::ArrayXf> raw(gradient.data(), size);
  Eigen::Map<Eigen::ArrayXf> mean(mean_.data(), size);
  Eigen::Map<Eigen::ArrayXf> meanSquare(meanSquare_.data(), size);

  const double norm = raw.matrix().norm();
  const auto clipped = raw * static_cast<float>(norm > maxNorm ? maxNorm / norm : 1);
  mean = kMeanDecay * mean + (1 - kMeanDecay) * clipped;
  meanSquare = kSquareDecay * meanSquare + (1 - kSquareDecay) * clipped.square();

  // Both averages start at zero; these factors undo that bias.
  ++steps_;
  const auto stepSize = static_cast<float>(learningRate / (1 - std::pow(kMeanDecay, steps_)));
  const auto squareFactor = static_cast<float>(1 / (1 - std::pow(kSquareDecay, steps_)));
  Eigen::Map<Eigen::ArrayXf>(parameters.data(), size) -=
      stepSize * mean / ((squareFactor * meanSquare).sqrt() + kEpsilon);
}

}  // namespace ballast
