#include "core/nn/mlp.h"

#include <Eigen/QR>
#include <numbers>

namespace ballast {
namespace {

/// A random matrix with orthonormal rows or columns, whichever are fewer (Saxe et al. 2014).
Eigen::MatrixXd randomOrthogonal(int rows, int columns, Random& random) {
  Eigen::MatrixXd tall(std::max(rows, columns), std::min(rows, columns));
  for (double& entry : tall.reshaped()) entry = random.normal();
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(tall);
  Eigen::MatrixXd q = qr.householderQ() * Eigen::MatrixXd::Identity(tall.rows(), tall.cols());
  for (int j = 0; j < q.cols(); ++j) {
    if (qr.matrixQR()(j, j) < 0) q.col(j) *= -1;
  }
  if (rows < columns) q.transposeInPlace();
  return q;
}

std::vector<int> sizesOf(const std::vector<DenseLayer>& dense) {
  std::vector<int> sizes = {dense.at(0).inputs()};
  for (const DenseLayer& layer : dense) {
    if (layer.inputs() != sizes.back())
      throw std::invalid_argument("the layers do not fit together");
    sizes.push_back(layer.outputs());
  }
  return sizes;
}

}  // namespace

Mlp::Mlp(std::vector<int> sizes, Activation activation) : sizes_(std::move(sizes)) {
  if (sizes_.size() < 3) throw std::invalid_argument("a network needs a hidden layer");
  int used = 0;
  for (size_t i = 1; i < sizes_.size(); ++i) {
    Layer layer{.inputs = sizes_[i - 1], .outputs = sizes_[i], .weights = used};
    if (i + 1 < sizes_.size()) {
      layer.inputStride = padded(layer.outputs);
      layer.outputStride = 1;
      layer.activation = activation;
      layer.biases = used + layer.inputs * layer.inputStride;
    } else {
      layer.inputStride = 1;
      layer.outputStride = padded(layer.inputs);
      layer.biases = used + layer.outputs * layer.outputStride;
    }
    used = layer.biases + padded(layer.outputs);
    layers_.push_back(layer);
  }
  parameters_.resize(used);
}

Mlp::Mlp(const std::vector<DenseLayer>& dense) : Mlp(sizesOf(dense)) {
  for (size_t l = 0; l < dense.size(); ++l) {
    Layer& layer = layers_[l];
    if (l + 1 < dense.size()) layer.activation = dense[l].activation;
    const float* weight = dense[l].weights.data();
    for (int o = 0; o < layer.outputs; ++o) {
      parameters_[layer.bias(o)] = dense[l].biases[o];
      for (int i = 0; i < layer.inputs; ++i) parameters_[layer.weight(i, o)] = *weight++;
    }
  }
}

std::vector<DenseLayer> Mlp::dense() const {
  std::vector<DenseLayer> all;
  for (const Layer& layer : layers_) {
    DenseLayer& plain = all.emplace_back();
    plain.activation = layer.activation;
    for (int o = 0; o < layer.outputs; ++o) {
      plain.biases.push_back(parameters_[layer.bias(o)]);
      for (int i = 0; i < layer.inputs; ++i)
        plain.weights.push_back(parameters_[layer.weight(i, o)]);
    }
  }
  return all;
}

void Mlp::initialize(Random& random, float outputGain) {
  std::ranges::fill(parameters_, 0.0F);
  for (const Layer& layer : layers_) {
    const double gain = &layer == &layers_.back() ? outputGain : std::numbers::sqrt2;
    const Eigen::MatrixXd weights = randomOrthogonal(layer.inputs, layer.outputs, random);
    for (int i = 0; i < layer.inputs; ++i) {
      for (int o = 0; o < layer.outputs; ++o) {
        parameters_[layer.weight(i, o)] = static_cast<float>(gain * weights(i, o));
      }
    }
  }
}

void Mlp::moveTowards(const Mlp& other, float share) {
  for (size_t i = 0; i < parameters_.size(); ++i) {
    parameters_[i] += share * (other.parameters_[i] - parameters_[i]);
  }
}

void Mlp::scaleOutputs(float factor) {
  for (float& parameter : parameters().subspan(layers_.back().weights)) parameter *= factor;
}

}  // namespace ballast
