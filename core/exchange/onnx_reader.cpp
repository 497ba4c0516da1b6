#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/exchange/limits.h"
#include "core/exchange/onnx.h"
#include "core/exchange/trace.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;
using onnx::NodeProto;
using onnx::TensorProto;
using Kind = TracedStep::Kind;
using Operator = Tracer::Operator;

const onnx::AttributeProto* attribute(const NodeProto& node, std::string_view name) {
  for (const auto& one : node.attribute()) {
    if (one.name() == name) return &one;
  }
  return nullptr;
}

double numberIn(const NodeProto& node, std::string_view name, double otherwise) {
  const auto* found = attribute(node, name);
  if (found == nullptr) return otherwise;
  return found->has_f() ? found->f() : static_cast<double>(found->i());
}

std::optional<Activation> activationOf(const NodeProto& node) {
  const std::string& op = node.op_type();
  const auto* approximate = attribute(node, "approximate");
  if (op == "Tanh") return Activation::Tanh;
  if (op == "Relu") return Activation::Relu;
  if (op == "Sigmoid") return Activation::Sigmoid;
  if (op == "Softplus") return Activation::Softplus;
  if (op == "Elu" && numberIn(node, "alpha", 1) == 1) return Activation::Elu;
  if (op == "LeakyRelu" && std::abs(numberIn(node, "alpha", 0.01) - 0.01) < 1e-8)
    return Activation::LeakyRelu;
  if (op == "Gelu" && (approximate == nullptr || approximate->s() == "none"))
    return Activation::Gelu;
  return std::nullopt;
}

class Reader {
 public:
  Reader(const onnx::GraphProto& graph, fs::path folder)
      : graph_(graph), folder_(std::move(folder)) {
    for (const TensorProto& tensor : graph.initializer()) initializers_[tensor.name()] = &tensor;
  }

  MlpPolicy read() {
    if (graph_.output().empty()) throw InputError("it is no ONNX graph, or has no output");
    checkKind();
    // Only what feeds the first output is followed; the others are values and log-probabilities.
    std::set<std::string> needed = {graph_.output(0).name()};
    std::vector<const NodeProto*> nodes;
    for (int i = graph_.node_size() - 1; i >= 0; --i) {
      const NodeProto& node = graph_.node(i);
      if (std::ranges::none_of(node.output(),
                               [&](const std::string& name) { return needed.contains(name); }))
        continue;
      needed.insert(node.input().begin(), node.input().end());
      nodes.push_back(&node);
    }
    for (; !nodes.empty(); nodes.pop_back()) {
      const Traced result = follow(*nodes.back());
      for (const std::string& name : nodes.back()->output()) values_[name] = result;
    }
    return policyOf(value(graph_.output(0).name()));
  }

 private:
  void checkKind() {
    for (const NodeProto& node : graph_.node()) {
      const std::string& op = node.op_type();
      if (op == "LSTM" || op == "GRU" || op == "RNN")
        throw InputError("it is a recurrent policy, and Ballast runs only policies without memory");
      if (op == "Conv")
        throw InputError(
            "it is an image policy, and Ballast's tasks are observed as a few numbers");
    }
    for (const auto& input : graph_.input()) {
      if (initializers_.contains(input.name())) continue;
      if (values_.empty()) rank_ = input.type().tensor_type().shape().dim_size();
      values_[input.name()] = values_.empty()
                                  ? Traced::input()
                                  : Traced{fmt::format("a second input, \"{:.60}\"", input.name())};
    }
  }

  std::string_view externalBytes(const TensorProto& tensor) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    // Links are followed first, so that none leads out of the folder.
    std::error_code error;
    const fs::path inside = fs::canonical(folder_, error);
    const fs::path file = fs::weakly_canonical(inside / entries["location"], error);
    const fs::path relative = file.lexically_relative(inside);
    if (error || relative.empty() || *relative.begin() == "..") {
      throw InputError(fmt::format("its weights are in \"{:.200}\", outside its own folder",
                                   entries["location"]));
    }
    if (!files_.contains(file)) {
      files_[file] = readFile(file, kLargestPolicyFile);
      if ((externalSize_ += files_[file].size()) > kLargestPolicyFile)
        throw InputError("its weights' files are too large");
    }
    const std::string_view bytes = files_[file];
    const auto size = static_cast<double>(bytes.size());
    const double offset = parseNumber(entries["offset"]).value_or(0);
    const double length = parseNumber(entries["length"]).value_or(size - offset);
    if (!(offset >= 0 && length >= 0 && offset + length <= size))
      throw InputError(relative.string() + " is cut short");
    return bytes.substr(static_cast<size_t>(offset), static_cast<size_t>(length));
  }

  Traced constant(const TensorProto& stored) {
    static const std::map<int, NumberType> kTypes = {{TensorProto::FLOAT, NumberType::Float32},
                                                     {TensorProto::DOUBLE, NumberType::Float64},
                                                     {TensorProto::INT32, NumberType::Int32},
                                                     {TensorProto::INT64, NumberType::Int64}};
    const auto type = kTypes.find(stored.data_type());
    if (type == kTypes.end()) return {"numbers that are not float32 or float64"};
    Tensor tensor = {{stored.dims().begin(), stored.dims().end()}};
    const int64_t size = budget_.spend(tensor.shape);
    const bool external = stored.data_location() == TensorProto::EXTERNAL;
    tensor.values = unpackNumbers(
        external ? externalBytes(stored) : std::string_view(stored.raw_data()), type->second);
    const auto append = [&](const auto& list) {
      for (const auto number : list) tensor.values.push_back(static_cast<double>(number));
    };
    append(stored.float_data());
    append(stored.double_data());
    append(stored.int32_data());
    append(stored.int64_data());
    if (std::ssize(tensor.values) != size) throw InputError("a tensor is damaged");
    return Traced::of(std::move(tensor));
  }

  Traced value(const std::string& name) {
    if (values_.contains(name)) return values_[name];
    if (!initializers_.contains(name)) return {"a value that the graph does not define"};
    return values_[name] = constant(*initializers_[name]);
  }

  Traced operand(const NodeProto& node, int index,
                 const Traced& otherwise = {"a missing operand"}) {
    return index < node.input_size() && !node.input(index).empty() ? value(node.input(index))
                                                                   : otherwise;
  }

  bool isOverElements(double axis) const { return axis == -1 || axis == (rank_ == 1 ? 0 : 1); }

  Traced gemm(const NodeProto& node) {
    if (numberIn(node, "transA", 0) != 0) return {"a transposed observation"};
    const Traced weights =
        numberIn(node, "transB", 0) != 0 ? operand(node, 1) : tracer_.transposed(operand(node, 1));
    const auto times = [&](const Traced& x, const char* factor) {
      return tracer_.arithmetic(Operator::Multiply, x, Traced::of(numberIn(node, factor, 1)));
    };
    return tracer_.arithmetic(Operator::Add,
                              times(Tracer::linear(operand(node, 0), weights), "alpha"),
                              times(operand(node, 2, Traced::of(0)), "beta"));
  }

  /// Operators that leave a batch of rows as it is.
  std::optional<Traced> reshaped(const NodeProto& node) {
    static const std::set<std::string> kKeep = {"Identity",  "Flatten", "Reshape", "Squeeze",
                                                "Unsqueeze", "Expand",  "Dropout", "Cast"};
    if (!kKeep.contains(node.op_type())) return std::nullopt;
    if (node.op_type() == "Dropout" && operand(node, 2, Traced::of(0)).scalar() != 0)
      return Traced{"dropout in training mode"};
    Traced x = operand(node, 0);
    const double type = numberIn(node, "to", TensorProto::FLOAT);
    const bool rounds = type != double{TensorProto::FLOAT} && type != double{TensorProto::DOUBLE};
    if (x.step && rounds && x.step->kind != Kind::ArgMax) return Traced{"rounding"};
    if (x.constant && x.constant->shape.size() > 1 && node.op_type() == "Reshape")
      return Traced{"reshaped weights"};
    const auto shape = node.op_type() == "Reshape" ? operand(node, 1).constant : nullptr;
    if (shape && std::ranges::count_if(shape->values, [](double size) { return size > 1; }) > 1)
      return Traced{"a row that is folded into a matrix"};
    return x;
  }

  std::optional<Traced> choosing(const NodeProto& node) {
    const std::string& op = node.op_type();
    if ((op == "Softmax" || op == "LogSoftmax") && isOverElements(numberIn(node, "axis", -1)))
      return Tracer::apply(operand(node, 0), Kind::Rank, op);
    if (op == "ArgMax" && isOverElements(numberIn(node, "axis", 0)))
      return Tracer::apply(operand(node, 0), Kind::ArgMax, op);
    if (op != "ReduceLogSumExp") return std::nullopt;
    const auto* axes = attribute(node, "axes");
    const double axis = axes != nullptr && axes->ints_size() == 1
                            ? static_cast<double>(axes->ints(0))
                            : operand(node, 1).scalar().value_or(-1);
    return isOverElements(axis)
               ? std::optional(Tracer::apply(operand(node, 0), Kind::LogSumExp, op))
               : std::nullopt;
  }

  Traced follow(const NodeProto& node) {
    static const std::map<std::string, Operator> kArithmetic = {{"Add", Operator::Add},
                                                                {"Sub", Operator::Subtract},
                                                                {"Mul", Operator::Multiply},
                                                                {"Div", Operator::Divide}};
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const std::string& op = node.op_type();
    if (const auto activation = activationOf(node))
      return Tracer::activate(operand(node, 0), *activation);
    if (const auto same = reshaped(node)) return *same;
    if (const auto choice = choosing(node)) return *choice;
    if (kArithmetic.contains(op))
      return tracer_.arithmetic(kArithmetic.at(op), operand(node, 0), operand(node, 1));
    if (op == "Gemm") return gemm(node);
    if (op == "MatMul")
      return Tracer::linear(operand(node, 0), tracer_.transposed(operand(node, 1)));
    if (op == "Transpose") {
      const auto* order = attribute(node, "perm");
      const bool keeps = order != nullptr && std::ranges::is_sorted(order->ints());
      return keeps ? operand(node, 0) : tracer_.transposed(operand(node, 0));
    }
    if (op == "Erf") return Tracer::apply(operand(node, 0), Kind::Erf, op);
    if (op == "Neg")
      return tracer_.arithmetic(Operator::Multiply, operand(node, 0), Traced::of(-1));
    if (op == "Sqrt")
      return tracer_.mapped(
          operand(node, 0), [](double x) { return std::sqrt(x); }, op);
    if (op == "Exp")
      return tracer_.mapped(
          operand(node, 0), [](double x) { return std::exp(x); }, op);
    if (op == "Clip") {
      return Tracer::clip(operand(node, 0),
                          operand(node, 1, Traced::of(numberIn(node, "min", -kInfinity))),
                          operand(node, 2, Traced::of(numberIn(node, "max", kInfinity))));
    }
    if (op == "Constant" || op == "ConstantOfShape") {
      const auto* stored = attribute(node, "value");
      if (stored != nullptr) return constant(stored->t());
      if (op == "ConstantOfShape" || attribute(node, "value_float") != nullptr)
        return Traced::of(numberIn(node, "value_float", 0));
    }
    return {fmt::format(
        "the operator {:.60}{}", op,
        op == "Elu" || op == "LeakyRelu" || op == "Gelu" ? " with other than its defaults" : "")};
  }

  const onnx::GraphProto& graph_;
  fs::path folder_;
  int rank_ = 2;
  std::map<std::string, const TensorProto*> initializers_;
  std::map<std::string, Traced> values_;
  std::map<fs::path, std::string> files_;
  size_t externalSize_ = 0;
  WeightBudget budget_;
  Tracer tracer_;
};

}  // namespace

MlpPolicy readOnnx(std::string_view bytes, const fs::path& folder) {
  onnx::ModelProto model;
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    throw InputError("it is cut short, or is no ONNX file");
  return Reader(model.graph(), folder).read();
}

}  // namespace ballast
