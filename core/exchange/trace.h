#pragma once

#include "core/exchange/tensor.h"
#include "core/rollout/policy.h"

namespace ballast {

/// One operation on the way from the observation to the action.
struct TracedStep {
  enum class Kind {
    Input,
    Affine,  ///< x * first + second, each one number or one for each element.
    Linear,  ///< The matrix `first`, output by output, times x.
    Activate,
    Erf,        ///< Only as a part of GELU.
    Clip,       ///< Between first and second.
    Rank,       ///< Keeps the elements' order, as softmax does.
    LogSumExp,  ///< Only to be subtracted from what it was taken of.
    ArgMax,
  };

  Kind kind = Kind::Input;
  std::shared_ptr<const Tensor> first = {};
  std::shared_ptr<const Tensor> second = {};
  Activation activation = Activation::Identity;
  std::shared_ptr<const TracedStep> from = {};
  int depth = 0;
};

/// A value in someone else's graph: a constant, a chain of steps from the observation, or neither,
/// with the reason. What is neither is no error unless the action depends on it.
struct Traced {
  std::string unsupported = {};
  std::shared_ptr<const Tensor> constant = {};
  std::shared_ptr<const TracedStep> step = {};

  static Traced input() { return {.step = std::make_shared<TracedStep>()}; }
  static Traced of(Tensor tensor) {
    return {.constant = std::make_shared<Tensor>(std::move(tensor))};
  }
  static Traced of(double number) { return of(Tensor{{}, {number}}); }

  std::optional<double> scalar() const;
};

/// Follows a graph without running it, to find the plain MLP that it computes. The readers of
/// Stable-Baselines3, ONNX and TorchScript all speak to it.
class Tracer {
 public:
  enum class Operator { Add, Subtract, Multiply, Divide };

  Traced arithmetic(Operator op, const Traced& left, const Traced& right);
  /// x times the transpose of `weights`, which has one row for each output.
  static Traced linear(const Traced& x, const Traced& weights);
  static Traced activate(const Traced& x, Activation activation);
  static Traced clip(const Traced& x, const Traced& low, const Traced& high);
  /// A step without settings. `name` is for the message if x is no chain.
  static Traced apply(const Traced& x, TracedStep::Kind kind, std::string_view name);

  // For constants only.
  Traced transposed(const Traced& matrix);
  Traced mapped(const Traced& x, double (*function)(double), std::string_view name);

 private:
  Traced fold(Operator op, const Tensor& left, const Tensor& right);

  WeightBudget budget_;
};

/// The policy that computes `action`. Throws InputError, with the reason, if no plain MLP does.
/// Continuous outputs that the graph does not bound have infinite `units`.
MlpPolicy policyOf(const Traced& action);

}  // namespace ballast
