// From a traced chain to an MlpPolicy: scaling, layers, and what happens to the outputs.
#include <fmt/format.h>

#include "core/base/error.h"
#include "core/exchange/limits.h"
#include "core/exchange/trace.h"

namespace ballast {
namespace {

using Kind = TracedStep::Kind;
using Steps = std::span<const TracedStep* const>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

[[noreturn]] void unsupported(std::string_view what) {
  throw InputError(fmt::format("the action depends on {}, which a plain MLP does not have", what));
}

float finite(double value) {
  if (!(std::abs(value) <= std::numeric_limits<float>::max()))
    throw InputError("a weight is not a finite number");
  return static_cast<float>(value);
}

size_t checkedWidth(int64_t width) {
  if (width < 1 || width > kWidestLayer) {
    throw InputError(
        fmt::format("a layer is {} wide, and must be from 1 to {}", width, kWidestLayer));
  }
  return width;
}

/// Walks the chain. Affine steps wait in `pending_` until a layer can take them in.
class Builder {
 public:
  explicit Builder(size_t inputs) : pending_(inputs) {
    scaling_ = {std::vector<float>(inputs, 0), std::vector<float>(inputs, 1)};
  }

  void addHidden(const TracedStep& step) {
    switch (step.kind) {
      case Kind::Affine: return addAffine(step);
      case Kind::Linear: return addLayer(*step.first);
      case Kind::Activate:
        if (!layerIsOpen()) addIdentity();
        closeLayer();
        layers_.back().activation = step.activation;
        return;
      case Kind::Clip:
        if (!layers_.empty() || std::isfinite(scaling_.limit))
          unsupported("clipping between layers");
        return clipObservation(step);
      default: unsupported("softmax, argmax or erf between layers");
    }
  }

  /// `tail` holds what follows the last layer or hidden activation.
  MlpPolicy finish(Steps tail) && {
    if (!layerIsOpen()) addIdentity();
    for (; !tail.empty() && tail[0]->kind == Kind::Affine; tail = tail.subspan(1))
      addAffine(*tail[0]);
    closeLayer();
    const bool discrete = std::ranges::any_of(tail, [](const TracedStep* step) {
      return step->kind == Kind::Rank || step->kind == Kind::ArgMax;
    });
    for (const TracedStep* step : tail) discrete ? checkKeepsChoice(*step) : addToAction(*step);
    // The kernel needs a hidden layer.
    if (layers_.size() == 1) layers_.push_back(identity());

    MlpPolicy policy(scaling_, Mlp(layers_), {discrete, layers_.back().outputs()});
    policy.squashes = squashes_;
    policy.squashLimit = squashLimit_;
    for (size_t i = 0; i < pending_.size() && !discrete; ++i) {
      const auto [factor, offset] = pending_[i];
      policy.units.push_back(bounded_ ? Range{finite(offset - factor), finite(offset + factor)}
                                      : Range{-kInfinity, kInfinity});
    }
    return policy;
  }

 private:
  struct Affine {
    double factor = 1;
    double offset = 0;
  };

  double element(const Tensor& tensor, size_t index) const {
    if (tensor.values.size() != 1 && tensor.values.size() != pending_.size())
      throw InputError("the layers' sizes do not fit together");
    return tensor.values[index % tensor.values.size()];
  }

  bool layerIsOpen() const {
    return !layers_.empty() && layers_.back().activation == Activation::Identity;
  }

  void addAffine(const TracedStep& step) {
    for (size_t i = 0; i < pending_.size(); ++i) {
      const double factor = element(*step.first, i);
      pending_[i] = {pending_[i].factor * factor,
                     pending_[i].offset * factor + element(*step.second, i)};
    }
  }

  /// Folds what is pending into the last layer's outputs.
  void closeLayer() {
    DenseLayer& layer = layers_.back();
    const size_t inputs = layer.inputs();
    for (size_t o = 0; o < pending_.size(); ++o) {
      const Affine affine = std::exchange(pending_[o], {});
      layer.biases[o] = finite(layer.biases[o] * affine.factor + affine.offset);
      for (float& weight : std::span(layer.weights).subspan(o * inputs, inputs))
        weight = finite(weight * affine.factor);
    }
  }

  /// Makes what is pending the observation's scaling.
  void closeScaling() {
    for (size_t i = 0; i < pending_.size(); ++i) {
      if (pending_[i].factor == 0) continue;  // the layer takes this one in
      const Affine affine = std::exchange(pending_[i], {});
      scaling_.centre[i] = finite(-affine.offset / affine.factor);
      scaling_.factor[i] = finite(affine.factor);
    }
  }

  void addLayer(const Tensor& matrix) {
    if (matrix.shape[1] != std::ssize(pending_))
      throw InputError("the layers' sizes do not fit together");
    if (layers_.empty() && std::isinf(scaling_.limit)) closeScaling();
    if (layers_.size() == kMostLayers)
      throw InputError(fmt::format("a policy has at most {} layers", kMostLayers));
    const size_t outputs = checkedWidth(matrix.shape[0]);
    budget_.spend(matrix.shape);
    DenseLayer& layer = layers_.emplace_back();
    const double* weight = matrix.values.data();
    for (size_t o = 0; o < outputs; ++o) {
      double bias = 0;
      for (const Affine& input : pending_) {
        bias += *weight * input.offset;
        layer.weights.push_back(finite(*weight++ * input.factor));
      }
      layer.biases.push_back(finite(bias));
    }
    pending_.assign(outputs, {});
  }

  DenseLayer identity() const {
    const size_t size = pending_.size();
    DenseLayer layer = {std::vector<float>(size * size), std::vector<float>(size)};
    for (size_t i = 0; i < size; ++i) layer.weights[i * size + i] = 1;
    return layer;
  }

  void addIdentity() {
    const std::vector<float> ones = identity().weights;
    addLayer({{std::ssize(pending_), std::ssize(pending_)}, {ones.begin(), ones.end()}});
  }

  /// A clip is middle + half * (a clip to +-1). Applies the part before that, and returns the rest.
  std::vector<Affine> centreOn(const TracedStep& clip) {
    std::vector<Affine> after;
    for (size_t i = 0; i < pending_.size(); ++i) {
      const double half = (element(*clip.second, i) - element(*clip.first, i)) / 2;
      const double middle = element(*clip.first, i) + half;
      if (!(half > 0 && half < 1e30)) unsupported("clipping on one side");
      pending_[i] = {pending_[i].factor / half, (pending_[i].offset - middle) / half};
      after.push_back({half, middle});
    }
    return after;
  }

  void clipObservation(const TracedStep& clip) {
    std::vector<Affine> after = centreOn(clip);
    if (std::ranges::count(pending_, 0.0, &Affine::factor) > 0)
      unsupported("an observation times zero");
    closeScaling();
    scaling_.limit = 1;
    pending_ = std::move(after);
  }

  void checkKeepsChoice(const TracedStep& step) {
    const bool keepsOrder = step.kind == Kind::Rank || step.activation == Activation::Tanh;
    if (chosen_ || (!keepsOrder && step.kind != Kind::ArgMax))
      unsupported("arithmetic on a choice");
    chosen_ = step.kind == Kind::ArgMax;
  }

  void addToAction(const TracedStep& step) {
    if (step.kind == Kind::Affine) return addAffine(step);
    if (step.kind == Kind::Clip && !bounded_) {
      std::vector<Affine> after = centreOn(step);
      closeLayer();
      pending_ = std::move(after);
    } else if (step.kind == Kind::Clip) {
      for (size_t i = 0; i < pending_.size(); ++i) {
        const double reach = std::abs(pending_[i].factor) * (1 - 1e-6);
        if (element(*step.first, i) > pending_[i].offset - reach ||
            element(*step.second, i) < pending_[i].offset + reach) {
          unsupported("clipping inside the actions' range");
        }
      }
    } else if (step.kind == Kind::Activate && !squashes_) {
      squash();
    } else {
      unsupported("an unusual last operator");
    }
    bounded_ = true;
  }

  /// SAC with gSDE clips before its tanh.
  void squash() {
    const double half = pending_[0].factor;
    for (const Affine& affine : pending_) {
      if (bounded_ && (affine.factor != half || affine.offset != 0))
        unsupported("uneven clipping before a tanh");
    }
    if (bounded_) squashLimit_ = finite(std::abs(half));
    closeLayer();
    squashes_ = true;
  }

  std::vector<Affine> pending_;
  Scaling scaling_;
  std::vector<DenseLayer> layers_;
  WeightBudget budget_;
  bool bounded_ = false;
  bool squashes_ = false;
  bool chosen_ = false;
  float squashLimit_ = std::numeric_limits<float>::infinity();
};

}  // namespace

MlpPolicy policyOf(const Traced& action) {
  if (!action.unsupported.empty()) unsupported(action.unsupported);
  std::vector<const TracedStep*> chain;
  for (const TracedStep* step = action.step.get(); step != nullptr && step->from;
       step = step->from.get())
    chain.push_back(step);
  std::ranges::reverse(chain);
  const auto firstLayer = std::ranges::find(chain, Kind::Linear, &TracedStep::kind);
  if (firstLayer == chain.end())
    throw InputError("no layer leads from the observation to the first output");

  const auto isHidden = [](const TracedStep* step) {
    return step->kind == Kind::Linear ||
           (step->kind == Kind::Activate && step->activation != Activation::Tanh);
  };
  const auto tail = std::find_if(chain.rbegin(), chain.rend(), isHidden).base();
  Builder builder(checkedWidth((*firstLayer)->first->shape[1]));
  std::for_each(chain.begin(), tail, [&](const TracedStep* step) { builder.addHidden(*step); });
  return std::move(builder).finish({tail, chain.end()});
}

}  // namespace ballast
