// The forward and backward passes of Mlp. Highway compiles this file once for each instruction
// set, and picks the best one when the program runs.
#include "core/nn/mlp.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/mlp_kernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kFloats;
using Vector = hn::Vec<decltype(kFloats)>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

// A block of the result that fills the registers: 24 of AVX-512's 32, and 12 of the others' 16.
constexpr int kBlockRows = 6;
constexpr int kBlockVectors = kLanes == 16 ? 4 : 2;

HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }

/// A minimax rational fit to tanh on [-8, 8]. It is within 5e-7 of tanh everywhere.
HWY_INLINE Vector tanh(Vector x) {
  x = hn::Min(hn::Max(x, all(-8)), all(8));
  const Vector square = hn::Mul(x, x);
  Vector above = hn::MulAdd(square, all(1.1475142e-05F), all(0.00295581037F));
  above = hn::MulAdd(square, above, all(0.129303573F));
  above = hn::MulAdd(square, above, all(1));
  Vector below = hn::MulAdd(square, all(2.47324157e-07F), all(0.0002393153F));
  below = hn::MulAdd(square, below, all(0.0238357963F));
  below = hn::MulAdd(square, below, all(0.462636115F));
  below = hn::MulAdd(square, below, all(1));
  return hn::Div(hn::Mul(x, above), below);
}

/// The three matrix products of a layer differ only in how a sum starts and ends.
enum class Pass {
  Forward,         ///< result = tanh(bias + left * right)
  InputGradient,   ///< result = (left * right) (1 - activation^2)
  WeightGradient,  ///< result += left * right
};

/// `left` is read one number at a time, so any strides will do. `right` and `result` have rows of
/// `width` floats.
struct Product {
  const float* left;
  ptrdiff_t leftRowStride;
  ptrdiff_t leftDepthStride;
  const float* right;
  float* result;
  int rows;
  int depth;
  ptrdiff_t width;
  const float* extra = nullptr;  ///< The biases, or the activations in the shape of the result.
};

template <Pass kPass, int kRows, int kVectors>
HWY_INLINE void multiplyBlock(const Product& p, int row, int column) {
  float* result = p.result + row * p.width + column;
  Vector sums[kRows][kVectors];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) {
      if constexpr (kPass == Pass::Forward) {
        sums[r][v] = hn::Load(kFloats, p.extra + column + v * kLanes);
      } else if constexpr (kPass == Pass::WeightGradient) {
        sums[r][v] = hn::Load(kFloats, result + r * p.width + v * kLanes);
      } else {
        sums[r][v] = hn::Zero(kFloats);
      }
    }
  }

  const float* left = p.left + row * p.leftRowStride;
  const float* right = p.right + column;
  for (int k = 0; k < p.depth; ++k, left += p.leftDepthStride, right += p.width) {
    Vector line[kVectors];
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) line[v] = hn::Load(kFloats, right + v * kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const Vector factor = all(left[r * p.leftRowStride]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(factor, line[v], sums[r][v]);
    }
  }

#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) {
      const ptrdiff_t offset = r * p.width + v * kLanes;
      Vector sum = sums[r][v];
      if constexpr (kPass == Pass::InputGradient) {
        const Vector activation = hn::Load(kFloats, p.extra + row * p.width + column + offset);
        sum = hn::Mul(sum, hn::NegMulAdd(activation, activation, all(1)));
      }
      hn::Store(sum, kFloats, result + offset);
    }
  }
}

template <Pass kPass, int kVectors>
HWY_NOINLINE void multiplyColumns(const Product p, int column) {
  int row = 0;
  for (; row + kBlockRows <= p.rows; row += kBlockRows) {
    multiplyBlock<kPass, kBlockRows, kVectors>(p, row, column);
  }
  if (row + 4 <= p.rows) {
    multiplyBlock<kPass, 4, kVectors>(p, row, column);
    row += 4;
  }
  if (row + 2 <= p.rows) {
    multiplyBlock<kPass, 2, kVectors>(p, row, column);
    row += 2;
  }
  if (row < p.rows) multiplyBlock<kPass, 1, kVectors>(p, row, column);
}

template <Pass kPass>
void multiply(const Product& p) {
  int column = 0;
  for (; column + kBlockVectors * kLanes <= p.width; column += kBlockVectors * kLanes) {
    multiplyColumns<kPass, kBlockVectors>(p, column);
  }
  for (; column + 2 * kLanes <= p.width; column += 2 * kLanes) multiplyColumns<kPass, 2>(p, column);
  if (column < p.width) multiplyColumns<kPass, 1>(p, column);
  if constexpr (kPass == Pass::Forward) {
    // A loop of its own: inside the block, its constants would push the sums out of the registers.
    float* const end = p.result + p.rows * p.width;
#pragma GCC unroll 2
    for (float* value = p.result; value < end; value += kLanes) {
      hn::Store(tanh(hn::Load(kFloats, value)), kFloats, value);
    }
  }
}

/// Each thread's memory for one tile.
struct Workspace {
  std::vector<AlignedFloats> activations;  // for each hidden layer
  std::vector<AlignedFloats> transposed;   // the weights between hidden layers
  AlignedFloats delta;
  AlignedFloats earlierDelta;
  AlignedFloats outputs;
  AlignedFloats outputGradient;
};

Workspace& workspaceFor(const Mlp& network) {
  thread_local Workspace workspace;
  const auto& layers = network.layers();
  const auto grow = [](auto& buffer, size_t size) {
    if (buffer.size() < size) buffer.resize(size);
  };
  grow(workspace.activations, layers.size());
  grow(workspace.transposed, layers.size());
  for (size_t i = 0; i < layers.size(); ++i) {
    const size_t size = size_t{kTileSamples} * padded(layers[i].outputs);
    for (AlignedFloats* buffer :
         {&workspace.activations[i], &workspace.delta, &workspace.earlierDelta, &workspace.outputs,
          &workspace.outputGradient}) {
      grow(*buffer, size);
    }
  }
  return workspace;
}

/// The output layer is too narrow for a vector, so each output is a dot product.
void forwardOutputLayer(const Layer& layer, const float* parameters, const float* hidden, int count,
                        float* outputs, ptrdiff_t sampleStride, ptrdiff_t outputStride) {
  const ptrdiff_t width = layer.outputStride;
  for (int o = 0; o < layer.outputs; ++o) {
    const float* weights = parameters + layer.weight(0, o);
    const float bias = parameters[layer.bias(o)];
    for (int s = 0; s < count; ++s) {
      Vector sum = hn::Zero(kFloats);
#pragma GCC unroll 4
      for (int i = 0; i < width; i += kLanes) {
        sum = hn::MulAdd(hn::Load(kFloats, hidden + s * width + i), hn::Load(kFloats, weights + i),
                         sum);
      }
      outputs[s * sampleStride + o * outputStride] =
          bias + hn::GetLane(hn::SumOfLanes(kFloats, sum));
    }
  }
}

/// Fills the workspace's activations, and returns those of the last hidden layer.
const float* forwardHiddenLayers(const Mlp& network, const float* inputs, int count,
                                 Workspace& workspace) {
  const float* parameters = network.parameters().data();
  int inputStride = network.sizes().front();
  for (size_t i = 0; i + 1 < network.layers().size(); ++i) {
    const Layer& layer = network.layers()[i];
    float* activations = workspace.activations[i].data();
    multiply<Pass::Forward>({inputs, inputStride, 1, parameters + layer.weights, activations, count,
                             layer.inputs, layer.inputStride, parameters + layer.biases});
    inputs = activations;
    inputStride = layer.inputStride;
  }
  return inputs;
}

void addColumnSums(const float* rows, int count, ptrdiff_t width, float* sums) {
  for (int column = 0; column < width; column += kLanes) {
    Vector even = hn::Load(kFloats, sums + column);
    Vector odd = hn::Zero(kFloats);
    int s = 0;
    for (; s + 1 < count; s += 2) {
      even = hn::Add(even, hn::Load(kFloats, rows + s * width + column));
      odd = hn::Add(odd, hn::Load(kFloats, rows + (s + 1) * width + column));
    }
    if (s < count) even = hn::Add(even, hn::Load(kFloats, rows + s * width + column));
    hn::Store(hn::Add(even, odd), kFloats, sums + column);
  }
}

void transposeHiddenWeights(const Mlp& network, Workspace& workspace) {
  for (size_t i = 1; i + 1 < network.layers().size(); ++i) {
    const Layer& layer = network.layers()[i];
    const size_t width = padded(layer.inputs);
    AlignedFloats& transposed = workspace.transposed[i];
    transposed.assign(layer.outputs * width, 0.0F);
    const float* weights = network.parameters().data();
    for (int o = 0; o < layer.outputs; ++o) {
      float* row = transposed.data() + o * width;
      for (int in = 0; in < layer.inputs; ++in) row[in] = weights[layer.weight(in, o)];
    }
  }
}

/// Adds the tile's share to `gradient`, from the output layer down to the first.
void backwardTile(const Mlp& network, const float* inputs, int count, Workspace& workspace,
                  float* gradient) {
  const auto& layers = network.layers();
  const Layer& last = layers.back();
  const float* outputGradient = workspace.outputGradient.data();
  const float* hidden = workspace.activations[layers.size() - 2].data();
  float* delta = workspace.delta.data();
  float* earlierDelta = workspace.earlierDelta.data();

  for (ptrdiff_t o = 0; o < last.outputs; ++o) {
    float sum = 0;
    for (int s = 0; s < count; ++s) sum += outputGradient[o * count + s];
    gradient[last.biases + o] += sum;
  }
  multiply<Pass::WeightGradient>({outputGradient, count, 1, hidden, gradient + last.weights,
                                  last.outputs, count, last.outputStride});
  multiply<Pass::InputGradient>({outputGradient, 1, count,
                                 network.parameters().data() + last.weights, delta, count,
                                 last.outputs, last.outputStride, hidden});

  for (int i = static_cast<int>(layers.size()) - 2; i >= 0; --i) {
    const Layer& layer = layers[i];
    const float* below = i > 0 ? workspace.activations[i - 1].data() : inputs;
    const int belowWidth = i > 0 ? padded(layer.inputs) : layer.inputs;
    addColumnSums(delta, count, layer.inputStride, gradient + layer.biases);
    multiply<Pass::WeightGradient>({below, 1, belowWidth, delta, gradient + layer.weights,
                                    layer.inputs, count, layer.inputStride});
    if (i == 0) break;
    multiply<Pass::InputGradient>({delta, layer.inputStride, 1, workspace.transposed[i].data(),
                                   earlierDelta, count, layer.outputs, belowWidth, below});
    std::swap(delta, earlierDelta);
  }
}

}  // namespace

void forwardBatch(const Mlp& network, const Rows<float>& inputs, Rows<float>& outputs) {
  Workspace& workspace = workspaceFor(network);
  const Layer& last = network.layers().back();
  for (int first = 0; first < inputs.count(); first += kTileSamples) {
    const int count = std::min(kTileSamples, inputs.count() - first);
    const float* hidden = forwardHiddenLayers(network, inputs[first].data(), count, workspace);
    forwardOutputLayer(last, network.parameters().data(), hidden, count, outputs[first].data(),
                       last.outputs, 1);
  }
}

void backwardBatch(const Mlp& network, const Rows<float>& inputs,
                   const std::function<void(const Tile&)>& loss, float* gradient) {
  Workspace& workspace = workspaceFor(network);
  transposeHiddenWeights(network, workspace);
  for (int first = 0; first < inputs.count(); first += kTileSamples) {
    const int count = std::min(kTileSamples, inputs.count() - first);
    const float* hidden = forwardHiddenLayers(network, inputs[first].data(), count, workspace);
    forwardOutputLayer(network.layers().back(), network.parameters().data(), hidden, count,
                       workspace.outputs.data(), 1, count);
    loss({first, count, workspace.outputs.data(), workspace.outputGradient.data()});
    backwardTile(network, inputs[first].data(), count, workspace, gradient);
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(forwardBatch);
HWY_EXPORT(backwardBatch);

void Mlp::forward(const Rows<float>& inputs, Rows<float>& outputs) const {
  outputs.resize(inputs.count(), sizes_.back());
  HWY_DYNAMIC_DISPATCH(forwardBatch)(*this, inputs, outputs);
}

void Mlp::backward(const Rows<float>& inputs, const std::function<void(const Tile&)>& loss,
                   AlignedFloats& gradient) const {
  gradient.assign(parameters_.size(), 0.0F);
  HWY_DYNAMIC_DISPATCH(backwardBatch)(*this, inputs, loss, gradient.data());
}

}  // namespace ballast
#endif
