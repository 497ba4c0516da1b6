#include "core/exchange/trace.h"

#include <fmt/format.h>

#include <numbers>

namespace ballast {
namespace {

using Kind = TracedStep::Kind;
using Operator = Tracer::Operator;

Traced refusal(std::initializer_list<const Traced*> operands, std::string_view what) {
  for (const Traced* operand : operands) {
    if (!operand->unsupported.empty()) return *operand;
  }
  return {std::string(what)};
}

Traced then(const Traced& x, TracedStep step) {
  constexpr int kLongestChain = 1000;
  step.from = x.step;
  step.depth = x.step->depth + 1;
  if (step.depth > kLongestChain)
    return {fmt::format("a chain of more than {} operators", kLongestChain)};
  return {.step = std::make_shared<TracedStep>(std::move(step))};
}

Traced affine(const Traced& x, const Traced& factor, const Traced& offset) {
  return then(x, {Kind::Affine, factor.constant, offset.constant});
}

bool isAffine(const TracedStep& step, double factor, double offset) {
  const auto near = [](const Tensor& tensor, double value) {
    return tensor.values.size() == 1 && std::abs(tensor.values[0] - value) < 1e-6;
  };
  return step.kind == Kind::Affine && near(*step.first, factor) && near(*step.second, offset);
}

/// Exporters spell SiLU as x sigmoid(x), and GELU as x (erf(x / sqrt 2) + 1) / 2.
std::optional<Traced> gated(const Traced& x, const TracedStep& gate) {
  if (gate.activation == Activation::Sigmoid && gate.from == x.step)
    return Tracer::activate(x, Activation::Silu);
  if (!isAffine(gate, 1, 1) || gate.from->kind != Kind::Erf) return std::nullopt;
  const TracedStep& scaled = *gate.from->from;
  if (!isAffine(scaled, 1 / std::numbers::sqrt2, 0) || scaled.from != x.step) return std::nullopt;
  const Traced gelu = Tracer::activate(x, Activation::Gelu);
  return gelu.step ? affine(gelu, Traced::of(2), Traced::of(0)) : gelu;
}

Traced joinChains(Operator op, const Traced& left, const Traced& right) {
  if (op == Operator::Subtract && right.step->kind == Kind::LogSumExp &&
      right.step->from == left.step) {
    return then(left, {Kind::Rank});
  }
  if (op == Operator::Multiply) {
    if (const auto activated = gated(left, *right.step)) return *activated;
    if (const auto activated = gated(right, *left.step)) return *activated;
  }
  return {"a skip connection or a gate"};
}

}  // namespace

std::optional<double> Traced::scalar() const {
  return constant && constant->values.size() == 1 ? std::optional(constant->values[0])
                                                  : std::nullopt;
}

Traced Tracer::fold(Operator op, const Tensor& left, const Tensor& right) {
  const Tensor& larger = left.values.size() >= right.values.size() ? left : right;
  for (const Tensor* side : {&left, &right}) {
    if (side->values.size() != 1 && side->values.size() != larger.values.size())
      return {"broadcasting between constants"};
  }
  Tensor result = {larger.shape, std::vector<double>(budget_.spend({std::ssize(larger.values)}))};
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double a = left.values[i % left.values.size()];
    const double b = right.values[i % right.values.size()];
    result.values[i] = std::array{a + b, a - b, a * b, a / b}[static_cast<size_t>(op)];
  }
  return Traced::of(std::move(result));
}

Traced Tracer::arithmetic(Operator op, const Traced& left, const Traced& right) {
  if ((!left.constant && !left.step) || (!right.constant && !right.step)) {
    return refusal({&left, &right}, "arithmetic on something that is no tensor");
  }
  if (left.constant && right.constant) return fold(op, *left.constant, *right.constant);
  if (left.step && right.step) return joinChains(op, left, right);
  const Traced& x = left.step ? left : right;
  const Traced& constant = left.step ? right : left;
  const Traced zero = Traced::of(0);
  const Traced one = Traced::of(1);
  switch (op) {
    case Operator::Add: return affine(x, one, constant);
    case Operator::Multiply: return affine(x, constant, zero);
    case Operator::Subtract:
      return left.step ? affine(x, one, arithmetic(op, zero, constant))
                       : affine(x, Traced::of(-1), constant);
    case Operator::Divide: break;
  }
  return left.step ? affine(x, arithmetic(op, one, constant), zero)
                   : Traced{"a division by the observation"};
}

Traced Tracer::linear(const Traced& x, const Traced& weights) {
  if (!x.step || !weights.constant || weights.constant->shape.size() != 2) {
    return refusal({&x, &weights}, "a product that is no linear layer");
  }
  return then(x, {Kind::Linear, weights.constant});
}

Traced Tracer::activate(const Traced& x, Activation activation) {
  if (!x.step) return refusal({&x}, "an activation of a constant");
  return then(x, {.kind = Kind::Activate, .activation = activation});
}

Traced Tracer::clip(const Traced& x, const Traced& low, const Traced& high) {
  if (!x.step || !low.constant || !high.constant)
    return refusal({&x, &low, &high}, "clipping that is not between constants");
  if (low.scalar() == 0 && high.scalar() >= std::numeric_limits<float>::max())
    return activate(x, Activation::Relu);
  return then(x, {Kind::Clip, low.constant, high.constant});
}

Traced Tracer::apply(const Traced& x, Kind kind, std::string_view name) {
  return x.step ? then(x, {kind}) : refusal({&x}, fmt::format("{} of a constant", name));
}

Traced Tracer::transposed(const Traced& matrix) {
  if (!matrix.constant || matrix.constant->shape.size() != 2)
    return refusal({&matrix}, "a transpose that is not of a weight matrix");
  const int64_t rows = matrix.constant->shape[0];
  const int64_t columns = matrix.constant->shape[1];
  Tensor result = {{columns, rows}, std::vector<double>(budget_.spend({rows, columns}))};
  for (int64_t i = 0; i < std::ssize(result.values); ++i) {
    result.values[i] = matrix.constant->values[i % rows * columns + i / rows];
  }
  return Traced::of(std::move(result));
}

Traced Tracer::mapped(const Traced& x, double (*function)(double), std::string_view name) {
  if (!x.constant) return refusal({&x}, fmt::format("the operator {}", name));
  budget_.spend(x.constant->shape);
  Tensor result = *x.constant;
  for (double& value : result.values) value = function(value);
  return Traced::of(std::move(result));
}

}  // namespace ballast
