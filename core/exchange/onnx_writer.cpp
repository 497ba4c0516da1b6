#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <numbers>

#include "core/base/version.h"
#include "core/exchange/onnx.h"

namespace ballast {
namespace {

using onnx::TensorProto;

/// Appends nodes. Each method returns the name of the value that it made.
class GraphWriter {
 public:
  explicit GraphWriter(onnx::GraphProto& graph) : graph_(graph) {}

  std::string constant(const std::vector<float>& values, const std::vector<int64_t>& shape) {
    TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(fmt::format("constant_{}", graph_.initializer_size()));
    tensor.set_data_type(TensorProto::FLOAT);
    tensor.mutable_dims()->Add(shape.begin(), shape.end());
    tensor.mutable_float_data()->Add(values.begin(), values.end());
    return tensor.name();
  }
  std::string list(const std::vector<float>& values) {
    return constant(values, {std::ssize(values)});
  }
  std::string scalar(float value) { return constant({value}, {}); }

  std::string node(const std::string& op, const std::vector<std::string>& inputs,
                   const std::vector<std::pair<std::string, int>>& attributes = {}) {
    onnx::NodeProto& added = *graph_.add_node();
    added.set_op_type(op);
    for (const std::string& input : inputs) added.add_input(input);
    for (const auto& [name, value] : attributes) {
      onnx::AttributeProto& attribute = *added.add_attribute();
      attribute.set_name(name);
      attribute.set_type(onnx::AttributeProto::INT);
      attribute.set_i(value);
    }
    added.add_output(fmt::format("{}_{}", op, graph_.node_size()));
    return added.output(0);
  }

  std::string clip(const std::string& x, float limit) {
    return node("Clip", {x, scalar(-limit), scalar(limit)});
  }

  std::string activate(const std::string& x, Activation activation) {
    switch (activation) {
      case Activation::Tanh: return node("Tanh", {x});
      case Activation::Relu: return node("Relu", {x});
      case Activation::LeakyRelu: return node("LeakyRelu", {x});
      case Activation::Elu: return node("Elu", {x});
      case Activation::Sigmoid: return node("Sigmoid", {x});
      case Activation::Softplus: return node("Softplus", {x});
      case Activation::Silu: return node("Mul", {x, node("Sigmoid", {x})});
      case Activation::Identity: return x;
      case Activation::Gelu: break;
    }
    const std::string erf = node("Erf", {node("Div", {x, scalar(std::numbers::sqrt2_v<float>)})});
    return node("Mul", {node("Mul", {x, node("Add", {erf, scalar(1)})}), scalar(0.5F)});
  }

 private:
  onnx::GraphProto& graph_;
};

void describe(onnx::ValueInfoProto& value, const std::string& name, int type,
              std::optional<int> width) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  if (width) tensor.mutable_shape()->add_dim()->set_dim_value(*width);
}

}  // namespace

std::string onnxOf(const MlpPolicy& policy) {
  onnx::ModelProto model;
  // Old versions, which every runtime reads.
  model.set_ir_version(7);
  model.add_opset_import()->set_version(13);
  model.set_producer_name("Ballast");
  model.set_producer_version(version());
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("policy");
  describe(*graph.add_input(), "observation", TensorProto::FLOAT, policy.network.sizes().front());

  GraphWriter add(graph);
  std::string x = add.node("Sub", {"observation", add.list(policy.scaling.centre)});
  x = add.node("Mul", {x, add.list(policy.scaling.factor)});
  if (std::isfinite(policy.scaling.limit)) x = add.clip(x, policy.scaling.limit);
  for (const DenseLayer& layer : policy.network.dense()) {
    x = add.node(
        "Gemm",
        {x, add.constant(layer.weights, {layer.outputs(), layer.inputs()}), add.list(layer.biases)},
        {{"transB", 1}});
    x = add.activate(x, layer.activation);
  }
  if (policy.space.discrete) {
    add.node("ArgMax", {x}, {{"axis", 1}, {"keepdims", 0}});
    describe(*graph.add_output(), "action", TensorProto::INT64, std::nullopt);
  } else {
    if (std::isfinite(policy.outputLimit())) x = add.clip(x, policy.outputLimit());
    if (policy.squashes) x = add.node("Tanh", {x});
    const Scaling units = policy.unitScaling();
    add.node("Add", {add.node("Mul", {x, add.list(units.factor)}), add.list(units.centre)});
    describe(*graph.add_output(), "action", TensorProto::FLOAT, policy.space.size);
  }
  graph.mutable_node()->rbegin()->set_output(0, "action");
  return model.SerializeAsString();
}

}  // namespace ballast
