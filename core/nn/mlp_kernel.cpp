// The forward and backward passes of Mlp. Highway compiles this file once for each instruction
// set, and picks the best one when the program runs.
#include "core/nn/mlp.h"

#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nn/mlp_kernel.cpp"
#include <hwy/foreach_target.h>

#include "core/nn/activation_kernel.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace {

// A block of the result that fills the registers: 24 of AVX-512's 32, and 12 of the others' 16.
constexpr int kBlockVectors = kLanes == 16 ? 4 : 2;
constexpr int blockRows(int vectors) { return 2 * vectors <= kBlockVectors ? 12 : 6; }

/// The matrix products of a layer differ only in how a sum starts and ends.
enum class Pass {
  Forward,         ///< result = bias + left * right
  ForwardTanh,     ///< result = tanh(bias + left * right)
  ThroughTanh,     ///< result = (left * right) (1 - activation^2)
  ThroughSlopes,   ///< result = (left * right) slope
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
  const float* extra = nullptr;  ///< The biases; or activations or slopes, shaped like the result.
};

/// What becomes of the sum at `place` in the result.
template <Pass kPass>
HWY_INLINE Vector finished(Vector sum, const Product& p, ptrdiff_t place) {
  if constexpr (kPass == Pass::ForwardTanh) return tanh(sum);
  if constexpr (kPass == Pass::ThroughTanh || kPass == Pass::ThroughSlopes) {
    const Vector kept = hn::Load(kFloats, p.extra + place);
    return hn::Mul(sum, kPass == Pass::ThroughTanh ? hn::NegMulAdd(kept, kept, all(1)) : kept);
  }
  return sum;
}

template <Pass kPass, int kRows, int kVectors>
HWY_INLINE void multiplyBlock(const Product& p, int row, int column) {
  float* result = p.result + row * p.width + column;
  Vector sums[kRows][kVectors];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) {
      if constexpr (kPass == Pass::Forward || kPass == Pass::ForwardTanh) {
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
#pragma GCC unroll 12
    for (int r = 0; r < kRows; ++r) {
      const Vector factor = all(left[r * p.leftRowStride]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(factor, line[v], sums[r][v]);
    }
  }

#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) {
      const ptrdiff_t offset = r * p.width + v * kLanes;
      hn::Store(finished<kPass>(sums[r][v], p, row * p.width + column + offset), kFloats,
                result + offset);
    }
  }
}

template <Pass kPass, int kVectors>
HWY_NOINLINE void multiplyColumns(const Product p, int column) {
  constexpr int kRows = blockRows(kVectors);
  int row = 0;
  for (; row + kRows <= p.rows; row += kRows) multiplyBlock<kPass, kRows, kVectors>(p, row, column);
  for (; row + 4 <= p.rows; row += 4) multiplyBlock<kPass, 4, kVectors>(p, row, column);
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
  const ptrdiff_t left = (p.width - column) / kLanes;
  if (left == 1) multiplyColumns<kPass, 1>(p, column);
  if constexpr (kBlockVectors == 4) {
    if (left == 2) multiplyColumns<kPass, 2>(p, column);
    if (left == 3) multiplyColumns<kPass, 3>(p, column);
  }
}

/// Each thread's memory for one tile.
struct Workspace {
  std::vector<AlignedFloats> activations;  // for each hidden layer
  std::vector<AlignedFloats> slopes;
  std::vector<AlignedFloats> transposed;  // the weights between hidden layers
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
  grow(workspace.slopes, layers.size());
  grow(workspace.transposed, layers.size());
  for (size_t i = 0; i < layers.size(); ++i) {
    const size_t size = size_t{kTileSamples} * padded(layers[i].outputs);
    for (AlignedFloats* buffer :
         {&workspace.activations[i], &workspace.slopes[i], &workspace.delta,
          &workspace.earlierDelta, &workspace.outputs, &workspace.outputGradient}) {
      grow(*buffer, size);
    }
  }
  return workspace;
}

/// The dot products of `weights` with `kCount` rows. With one row, its partial sums lie across the
/// lanes; each doubling adds neighbouring lanes, until each lane holds one row's whole sum.
template <int kCount>
HWY_INLINE Vector dotsOfRows(const float* rows, ptrdiff_t width, const float* weights) {
  if constexpr (kCount == 1) {
    Vector sum = hn::Load(kFloats, rows) * hn::Load(kFloats, weights);
    for (ptrdiff_t i = kLanes; i < width; i += kLanes) {
      sum = hn::MulAdd(hn::Load(kFloats, rows + i), hn::Load(kFloats, weights + i), sum);
    }
    return sum;
  } else {
    Vector even;
    Vector odd;
    unzip(dotsOfRows<kCount / 2>(rows, width, weights),
          dotsOfRows<kCount / 2>(rows + kCount / 2 * width, width, weights), even, odd);
    return even + odd;
  }
}

/// Each of a tile's `rows` times `weights`. The outputs of the last layer, and the inputs of the
/// first, are too few to fill a vector, so each is a dot product.
void dotProducts(const float* rows, int count, ptrdiff_t width, const float* weights, float bias,
                 float* results) {
  constexpr ptrdiff_t kUsualWidth = 64;  // a known width keeps the weights in registers
  for (int s = 0; s < count; s += kLanes) {
    const Vector sums = width == kUsualWidth
                            ? dotsOfRows<kLanes>(rows + s * kUsualWidth, kUsualWidth, weights)
                            : dotsOfRows<kLanes>(rows + s * width, width, weights);
    hn::Store(sums + all(bias), kFloats, results + s);
  }
}

void forwardOutputLayer(const Mlp& network, const float* hidden, int count, float* outputs) {
  const Layer& layer = network.layers().back();
  const float* parameters = network.parameters().data();
  for (int o = 0; o < layer.outputs; ++o) {
    dotProducts(hidden, count, layer.outputStride, parameters + layer.weight(0, o),
                parameters[layer.bias(o)], outputs + o * kTileSamples);
  }
}

/// Fills the workspace's activations, and returns those of the last hidden layer.
const float* forwardHiddenLayers(const Mlp& network, const float* inputs, int count,
                                 Workspace& workspace, bool keepsSlopes) {
  const float* parameters = network.parameters().data();
  int inputStride = network.sizes().front();
  for (size_t i = 0; i + 1 < network.layers().size(); ++i) {
    const Layer& layer = network.layers()[i];
    const ptrdiff_t width = layer.inputStride;
    float* activations = workspace.activations[i].data();
    const Product product = {inputs, inputStride,  1,     parameters + layer.weights, activations,
                             count,  layer.inputs, width, parameters + layer.biases};
    if (layer.activation == Activation::Tanh) {
      // The usual case saves a pass over the tile. It keeps no slopes: they follow from the values.
      multiply<Pass::ForwardTanh>(product);
    } else {
      multiply<Pass::Forward>(product);
      activate(layer.activation, activations, count * width,
               keepsSlopes ? workspace.slopes[i].data() : nullptr);
    }
    if (layer.activation == Activation::Sigmoid || layer.activation == Activation::Softplus) {
      // These two turn the padding's zeros into numbers, from which weights would learn.
      for (float* row = activations; row < activations + count * width; row += width) {
        std::fill(row + layer.outputs, row + width, 0.0F);
      }
    }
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

/// Unzipping as often as the lanes double turns a square of vectors on its side.
HWY_INLINE void transposeSquare(const float* from, ptrdiff_t fromStride, int rows, float* to,
                                ptrdiff_t toStride) {
  Vector lines[kLanes];
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i)
    lines[i] = i < rows ? hn::Load(kFloats, from + i * fromStride) : all(0);
#pragma GCC unroll 4
  for (int done = 1; done < kLanes; done *= 2) {
    Vector next[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i)
      unzip(lines[2 * i], lines[2 * i + 1], next[i], next[i + kLanes / 2]);
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) lines[i] = next[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) hn::Store(lines[i], kFloats, to + i * toStride);
}

void transposeHiddenWeights(const Mlp& network, Workspace& workspace) {
  for (size_t i = 1; i + 1 < network.layers().size(); ++i) {
    const Layer& layer = network.layers()[i];
    const ptrdiff_t width = padded(layer.inputs);
    AlignedFloats& transposed = workspace.transposed[i];
    transposed.resize(std::max<size_t>(transposed.size(), layer.inputStride * width));
    for (int in = 0; in < width; in += kLanes) {
      for (int o = 0; o < layer.outputs; o += kLanes) {
        const float* square =
            &network.parameters()[layer.weight(std::min(in, layer.inputs - 1), o)];
        transposeSquare(square, layer.inputStride, layer.inputs - in, &transposed[o * width + in],
                        width);
      }
    }
  }
}

/// Carries a gradient back through the activation of hidden layer `i`.
void multiplyThrough(const Mlp& network, size_t i, const Workspace& workspace, Product product) {
  const bool isTanh = network.layers()[i].activation == Activation::Tanh;
  product.extra = (isTanh ? workspace.activations : workspace.slopes)[i].data();
  isTanh ? multiply<Pass::ThroughTanh>(product) : multiply<Pass::ThroughSlopes>(product);
}

/// Goes from the output layer down to the first, and returns the gradient of that one's sums. On
/// the way it adds the tile's share to the parameters' `gradient`, unless that is null.
const float* backwardTile(const Mlp& network, const float* inputs, int count, Workspace& workspace,
                          float* gradient) {
  const auto& layers = network.layers();
  const Layer& last = layers.back();
  const float* outputGradient = workspace.outputGradient.data();
  float* delta = workspace.delta.data();
  float* earlierDelta = workspace.earlierDelta.data();

  if (gradient != nullptr) {
    for (ptrdiff_t o = 0; o < last.outputs; ++o) {
      Vector sum = all(0);
      for (int s = 0; s < count; s += kLanes) {
        sum += hn::IfThenElseZero(hn::FirstN(kFloats, count - s),
                                  hn::Load(kFloats, outputGradient + o * kTileSamples + s));
      }
      gradient[last.biases + o] += sumOfLanes(sum);
    }
    multiply<Pass::WeightGradient>(
        {outputGradient, kTileSamples, 1, workspace.activations[layers.size() - 2].data(),
         gradient + last.weights, last.outputs, count, last.outputStride});
  }
  multiplyThrough(network, layers.size() - 2, workspace,
                  {outputGradient, 1, kTileSamples, network.parameters().data() + last.weights,
                   delta, count, last.outputs, last.outputStride});

  for (size_t i = layers.size() - 2;; --i) {
    const Layer& layer = layers[i];
    const float* below = i > 0 ? workspace.activations[i - 1].data() : inputs;
    const int belowWidth = i > 0 ? padded(layer.inputs) : layer.inputs;
    if (gradient != nullptr) {
      addColumnSums(delta, count, layer.inputStride, gradient + layer.biases);
      multiply<Pass::WeightGradient>({below, 1, belowWidth, delta, gradient + layer.weights,
                                      layer.inputs, count, layer.inputStride});
    }
    if (i == 0) return delta;
    multiplyThrough(network, i - 1, workspace,
                    {delta, layer.inputStride, 1, workspace.transposed[i].data(), earlierDelta,
                     count, layer.outputs, belowWidth});
    std::swap(delta, earlierDelta);
  }
}

}  // namespace

void forwardBatch(const Mlp& network, const Rows<float>& inputs, int begin, int end,
                  Rows<float>& outputs) {
  Workspace& workspace = workspaceFor(network);
  // Half a tile, so that two layers of it fit the first cache beside the weights.
  constexpr int kSamples = kTileSamples / 2;
  for (int first = begin; first < end; first += kSamples) {
    const int count = std::min(kSamples, end - first);
    const float* hidden =
        forwardHiddenLayers(network, inputs[first].data(), count, workspace, false);
    forwardOutputLayer(network, hidden, count, workspace.outputs.data());
    for (int o = 0; o < outputs.width(); ++o)
      outputs.setColumn(first, o,
                        {&workspace.outputs[o * kTileSamples], static_cast<size_t>(count)});
  }
}

void backwardBatch(const Mlp& network, const Rows<float>& inputs,
                   const std::function<void(const Tile&)>& loss, float* gradient) {
  Workspace& workspace = workspaceFor(network);
  transposeHiddenWeights(network, workspace);
  for (int first = 0; first < inputs.count(); first += kTileSamples) {
    const int count = std::min<int>(kTileSamples, inputs.count() - first);
    const float* hidden =
        forwardHiddenLayers(network, inputs[first].data(), count, workspace, true);
    forwardOutputLayer(network, hidden, count, workspace.outputs.data());
    loss({first, count, workspace.outputs.data(), workspace.outputGradient.data()});
    backwardTile(network, inputs[first].data(), count, workspace, gradient);
  }
}

void inputGradientBatch(const Mlp& network, const Rows<float>& inputs, Rows<float>& gradient) {
  Workspace& workspace = workspaceFor(network);
  const Layer& layer = network.layers().front();
  transposeHiddenWeights(network, workspace);
  std::fill_n(workspace.outputGradient.data(), kTileSamples * network.sizes().back(), 1.0F);
  for (int first = 0; first < inputs.count(); first += kTileSamples) {
    const int count = std::min<int>(kTileSamples, inputs.count() - first);
    forwardHiddenLayers(network, inputs[first].data(), count, workspace, true);
    const float* delta = backwardTile(network, inputs[first].data(), count, workspace, nullptr);
    for (int i = 0; i < layer.inputs; ++i) {
      dotProducts(delta, count, layer.inputStride, &network.parameters()[layer.weight(i, 0)], 0,
                  workspace.outputs.data());
      gradient.setColumn(first, i, {workspace.outputs.data(), static_cast<size_t>(count)});
    }
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(forwardBatch);
HWY_EXPORT(backwardBatch);
HWY_EXPORT(inputGradientBatch);

void Mlp::forward(const Rows<float>& inputs, Rows<float>& outputs) const {
  outputs.resize(inputs.count(), sizes_.back());
  const auto run = [&](int begin, int end) {
    HWY_DYNAMIC_DISPATCH(forwardBatch)(*this, inputs, begin, end, outputs);
  };
  // Some 20 microseconds of work are worth handing to an idle core.
  constexpr size_t kProductsInAPart = 2'500'000;
  const int count = inputs.count();
  const int parts = static_cast<int>(
      std::min<size_t>(count * parameters_.size() / kProductsInAPart, count / kTileSamples));
  if (parts < 2) return run(0, count);
  const int rowsEach = padded((count + parts - 1) / parts);
  parallelFor(parts,
              [&](int part) { run(part * rowsEach, std::min(count, (part + 1) * rowsEach)); });
}

void Mlp::inputGradient(const Rows<float>& inputs, Rows<float>& gradient) const {
  gradient.resize(inputs.count(), inputs.width());
  HWY_DYNAMIC_DISPATCH(inputGradientBatch)(*this, inputs, gradient);
}

void Mlp::backward(const Rows<float>& inputs, const std::function<void(const Tile&)>& loss,
                   AlignedFloats& gradient) const {
  gradient.assign(parameters_.size(), 0.0F);
  HWY_DYNAMIC_DISPATCH(backwardBatch)(*this, inputs, loss, gradient.data());
}

}  // namespace ballast
#endif
