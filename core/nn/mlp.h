#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <functional>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/base/rows.h"
#include "core/nn/activation.h"

namespace ballast {

/// Floats that start on a cache line, as the vector kernel needs them.
using AlignedFloats = std::vector<float, boost::alignment::aligned_allocator<float, 64>>;

/// Where one layer's numbers lie in the flat parameter vector.
///
/// The kernel's vectors always run along a hidden layer, which is padded with zeros to whole
/// cache lines. So a hidden layer is stored input by input, and the output layer output by output.
struct Layer {
  int inputs = 0;
  int outputs = 0;
  int inputStride = 0;
  int outputStride = 0;
  int weights = 0;
  int biases = 0;
  Activation activation = Activation::Identity;

  int weight(int input, int output) const {
    return weights + input * inputStride + output * outputStride;
  }
  int bias(int output) const { return biases + output; }
};

/// A layer without the kernel's padding, as files hold it.
struct DenseLayer {
  std::vector<float> weights;  ///< Output by output.
  std::vector<float> biases;
  Activation activation = Activation::Identity;

  int outputs() const { return static_cast<int>(biases.size()); }
  int inputs() const { return static_cast<int>(weights.size() / biases.size()); }
};

constexpr ptrdiff_t kTileSamples = 96;

/// A run of samples on its way through the network, small enough to stay in the cache.
struct Tile {
  int first = 0;
  int count = 0;
  const float* outputs = nullptr;
  float* outputGradient = nullptr;

  /// One output's numbers, for `count` samples. Each starts on a cache line, and has whole ones.
  const float* output(int index) const { return outputs + index * kTileSamples; }
  /// The same for the loss to fill in.
  float* gradient(int index) const { return outputGradient + index * kTileSamples; }
};

/// A multi-layer perceptron with a linear output layer.
class Mlp {
 public:
  /// `sizes` runs from the inputs over at least one hidden layer to the outputs. Weights are zero.
  explicit Mlp(std::vector<int> sizes, Activation activation = Activation::Tanh);
  /// From layers as files hold them. Their sizes must fit together.
  explicit Mlp(const std::vector<DenseLayer>& dense);
  std::vector<DenseLayer> dense() const;

  /// Orthogonal weights and zero biases; `outputGain` scales the last layer.
  void initialize(Random& random, float outputGain);
  /// Multiplies every output by `factor`, by scaling the last layer.
  void scaleOutputs(float factor);
  /// Moves the parameters a `share` of the way to those of a network of the same shape.
  void moveTowards(const Mlp& other, float share);

  /// A sample's outputs do not depend on the rest of the batch, to the last bit.
  void forward(const Rows<float>& inputs, Rows<float>& outputs) const;

  /// The gradient of a loss with respect to the parameters. Each tile goes forward, through
  /// `loss` and backward before the next one starts.
  void backward(const Rows<float>& inputs, const std::function<void(const Tile&)>& loss,
                AlignedFloats& gradient) const;
  /// The gradient of the sum of each sample's outputs with respect to its inputs.
  void inputGradient(const Rows<float>& inputs, Rows<float>& gradient) const;

  const std::vector<int>& sizes() const { return sizes_; }
  const std::vector<Layer>& layers() const { return layers_; }
  std::span<float> parameters() { return parameters_; }
  std::span<const float> parameters() const { return parameters_; }

 private:
  std::vector<int> sizes_;
  std::vector<Layer> layers_;
  AlignedFloats parameters_;
};

/// `width` rounded up to whole cache lines of floats.
constexpr int padded(int width) { return (width + 15) / 16 * 16; }

}  // namespace ballast
