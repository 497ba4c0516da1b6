// Follows a TorchScript module's `forward` on symbols, to take a plain MLP's weights from it.
// LibTorch is no way to do that: merely loading a file runs its `__setstate__` methods.
#include <fmt/format.h>

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/exchange/script_code.h"
#include "core/exchange/torchscript.h"
#include "core/exchange/trace.h"

namespace ballast {
namespace {

using Kind = TracedStep::Kind;
using Operator = Tracer::Operator;

/// What a variable holds. Variables share values, as Python's do, so that `relu_` reaches all.
struct Value {
  Traced tensor = {"something that is no tensor"};
  const Pickled* module = nullptr;
  std::string name = {};  ///< A global such as "torch.relu", a string, or a method of `module`.
  std::vector<Value*> items = {};
};
using Values = std::vector<Value*>;

[[noreturn]] void notPlain(std::string_view what) {
  throw InputError(fmt::format("it has {:.80}", what));
}

/// The meaning of PyTorch's functions.
class Functions {
 public:
  /// `name` has no module, and no underscore for working in place.
  Traced call(const std::string& name, const Values& arguments) {
    static const std::map<std::string, Operator> kArithmetic = {{"add", Operator::Add},
                                                                {"sub", Operator::Subtract},
                                                                {"mul", Operator::Multiply},
                                                                {"div", Operator::Divide}};
    arguments_ = &arguments;
    if (const auto activation = activationOf(name)) return Tracer::activate(at(0), *activation);
    if (kArithmetic.contains(name) && arguments.size() == 2)
      return tracer_.arithmetic(kArithmetic.at(name), at(0), at(1));
    if (name == "linear")
      return tracer_.arithmetic(Operator::Add, Tracer::linear(at(0), at(1)), at(2, 0));
    if (name == "matmul" || name == "mm") return Tracer::linear(at(0), tracer_.transposed(at(1)));
    if (name == "t") return tracer_.transposed(at(0));
    if (name == "neg") return tracer_.arithmetic(Operator::Multiply, at(0), Traced::of(-1));
    if (name == "sqrt")
      return tracer_.mapped(
          at(0), [](double x) { return std::sqrt(x); }, name);
    if (name == "hardtanh") return Tracer::clip(at(0), at(1, -1), at(2, 1));
    if (name == "clamp" || name == "clip")
      return Tracer::clip(at(0), at(1, -kInfinity), at(2, kInfinity));
    if (arguments.size() > 1 && isOverElements(*arguments[1])) {
      if (name == "softmax" || name == "log_softmax") return Tracer::apply(at(0), Kind::Rank, name);
      if (name == "logsumexp") return Tracer::apply(at(0), Kind::LogSumExp, name);
      if (name == "argmax") return Tracer::apply(at(0), Kind::ArgMax, name);
    }
    return {fmt::format("the function {:.60}", name)};
  }

  /// Whether the function gives its first argument back, as far as a batch of rows goes.
  static bool changesNothing(const std::string& name, const Values& arguments) {
    static const std::set<std::string> kViews = {"flatten", "squeeze",    "unsqueeze",
                                                 "detach",  "contiguous", "broadcast_tensors"};
    constexpr double kFloat32 = 6;
    constexpr double kFloat64 = 7;
    if (arguments.empty()) return false;
    const Traced& x = arguments[0]->tensor;
    if (arguments.size() == 1) return kViews.contains(name);
    const auto second = arguments[1]->tensor.scalar();
    if (name == "to")
      return second == kFloat32 || second == kFloat64 || (x.step && x.step->kind == Kind::ArgMax);
    if (name == "dropout") return arguments.size() > 2 && arguments[2]->tensor.scalar() == 0;
    if (name == "reshape" || name == "view") return x.step && arguments[1]->items.size() <= 2;
    return kViews.contains(name);
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  static bool isOverElements(const Value& axis) {
    const auto number = (axis.items.size() == 1 ? *axis.items[0] : axis).tensor.scalar();
    return std::abs(number.value_or(0)) == 1;
  }

  Traced at(size_t index, std::optional<double> otherwise = {}) const {
    if (index < arguments_->size() && (*arguments_)[index]->name != "None")
      return (*arguments_)[index]->tensor;
    return otherwise ? Traced::of(*otherwise) : Traced{"a missing argument"};
  }

  std::optional<Activation> activationOf(const std::string& name) const {
    if (name == "tanh") return Activation::Tanh;
    if (name == "relu") return Activation::Relu;
    if (name == "silu") return Activation::Silu;
    if (name == "sigmoid") return Activation::Sigmoid;
    if (name == "gelu" && arguments_->size() == 1) return Activation::Gelu;
    if (name == "elu" && at(1, 1).scalar() == 1) return Activation::Elu;
    if (name == "leaky_relu" && at(1, 0.01).scalar() == 0.01) return Activation::LeakyRelu;
    if (name == "softplus" && at(1, 1).scalar() == 1 && at(2, 20).scalar() >= 20)
      return Activation::Softplus;
    return std::nullopt;
  }

  Tracer tracer_;
  const Values* arguments_ = nullptr;
};

class Interpreter {
 public:
  explicit Interpreter(TorchFile& file) : file_(file) {}

  Traced action() {
    const Value* result = callMethod(file_.root(), "forward", {make({Traced::input()})});
    return (result->items.empty() ? result : result->items[0])->tensor;
  }

 private:
  /// One call of a method, at one of its statements.
  struct Frame {
    std::map<std::string_view, Value*> variables;
    std::span<const std::string_view> rest;

    std::string_view take() {
      if (rest.empty()) notPlain("code that cannot be read");
      return std::exchange(rest, rest.subspan(1)).front();
    }
    bool skip(std::string_view token) {
      return !rest.empty() && rest[0] == token && !take().empty();
    }
  };

  Value* make(Value value) {
    constexpr size_t kMostValues = 100'000;
    if (values_.size() == kMostValues) notPlain("too much code");
    return &values_.emplace_back(std::move(value));
  }

  const ScriptMethod& methodOf(const Pickled& module, std::string_view name) {
    if (!classes_.contains(module.text)) {
      const size_t dot = module.text.rfind('.');
      std::string path(module.text.substr(0, dot));
      std::ranges::replace(path, '.', '/');
      const std::string& source =
          sources_.emplace_back(file_.archive()->read(file_.folder() + "code/" + path + ".py"));
      if ((sourceSize_ += source.size()) > 4'000'000) notPlain("too much code");
      if (source.find("hooks__") != std::string::npos ||
          source.find("__setstate__") != std::string::npos)
        notPlain("hooks, or code that runs as it loads");
      classes_[module.text] = methodsOf(source, module.text.substr(dot + 1));
    }
    const auto& methods = classes_[module.text];
    const auto found = methods.find(name);
    if (found == methods.end()) notPlain(fmt::format("no method {}", name));
    return found->second;
  }

  Value* callMethod(const Pickled& module, std::string_view name, Values arguments) {
    const ScriptMethod& method = methodOf(module, name);
    arguments.insert(arguments.begin(), make({.module = &module}));
    if (arguments.size() != method.parameters.size())
      notPlain("further inputs, as a recurrent policy does");
    Frame frame;
    for (size_t i = 0; i < arguments.size(); ++i)
      frame.variables[method.parameters[i]] = arguments[i];
    for (const Tokens& statement : method.statements) {
      frame.rest = statement;
      if (frame.skip("return")) return wholeExpression(frame);
      assign(frame);
    }
    notPlain("a method that returns nothing");
  }

  void assign(Frame& frame) {
    Tokens targets = {frame.take()};
    bool unpacks = false;
    while (frame.skip(",")) {
      unpacks = true;
      if (!frame.rest.empty() && frame.rest[0] != "=") targets.push_back(frame.take());
    }
    if (!frame.skip("=")) notPlain("branches, loops or state of its own");
    Value* value = wholeExpression(frame);
    for (size_t i = 0; i < targets.size(); ++i) {
      frame.variables[targets[i]] = unpacks && i < value->items.size() ? value->items[i] : value;
    }
  }

  Value* wholeExpression(Frame& frame) {
    Value* value = expression(frame);
    if (!frame.rest.empty()) notPlain("code that cannot be read");
    return value;
  }

  /// The items up to `closing`. A named argument takes its place in the order given.
  Values list(Frame& frame, std::string_view closing) {
    Values items;
    while (!frame.skip(closing)) {
      const bool named = frame.rest.size() > 1 && frame.rest[1] == "=";
      if (named) frame.rest = frame.rest.subspan(2);
      Value* item = expression(frame);
      items.push_back(named ? make({{"a named argument"}}) : item);
      frame.skip(",");
    }
    return items;
  }

  Value* primary(Frame& frame) {
    const std::string_view token = frame.take();
    if (token == "[") return make({.items = list(frame, "]")});
    if (token == "(") {
      Values items = list(frame, ")");
      return items.size() == 1 ? items[0] : make({.items = std::move(items)});
    }
    if (token == "-") return make({Traced::of(-parseNumber(frame.take()).value_or(NAN))});
    if (token == "True" || token == "False") return make({Traced::of(token == "True" ? 1 : 0)});
    if (frame.variables.contains(token)) return frame.variables[token];
    if (const auto number = parseNumber(token)) return make({Traced::of(*number)});
    return make(
        {.name = std::string(
             (token[0] == '"' ? token.substr(1, token.size() - 2) : token).substr(0, 200))});
  }

  Value* expression(Frame& frame) {
    if (++depth_ > 100) notPlain("code that is nested too deeply");
    Value* value = primary(frame);
    while (true) {
      if (frame.skip(".")) {
        value = attribute(*value, std::string(frame.take().substr(0, 200)));
      } else if (frame.skip("(")) {
        value = call(*value, list(frame, ")"));
      } else if (frame.skip("[")) {
        const Values index = list(frame, "]");
        const double at = index.size() == 1 ? index[0]->tensor.scalar().value_or(-1) : -1;
        value = at >= 0 && at < static_cast<double>(value->items.size())
                    ? value->items[static_cast<size_t>(at)]
                    : make({{"indexing"}});
      } else {
        --depth_;
        return value;
      }
    }
  }

  Value* stored(const Pickled& object, const std::string& store) {
    if (TorchFile::isTensor(object)) {
      Value*& tensor = tensors_[&object];
      return tensor != nullptr ? tensor : tensor = make({Traced::of(file_.tensor(object, store))});
    }
    if (object.kind == Pickled::Kind::Number) return make({Traced::of(object.number)});
    if (object.kind == Pickled::Kind::None) return make({.name = "None"});
    return make({.module = object.text.starts_with("__torch__") ? &object : nullptr});
  }

  Value* attribute(const Value& owner, const std::string& name) {
    if (owner.module != nullptr) {
      const Pickled* found = owner.module->find(name);
      return found != nullptr ? stored(*found, "data")
                              : make({.module = owner.module, .name = name});
    }
    if (owner.name != "CONSTANTS") return make({.name = (owner.name + "." + name).substr(0, 400)});
    const double index = parseNumber(name.substr(1)).value_or(-1);
    if (!(index >= 0 && index < 1e6)) notPlain("code that cannot be read");
    return stored(file_.constants()[static_cast<size_t>(index)], "constants");
  }

  Value* call(const Value& function, const Values& arguments) {
    if (function.module != nullptr) return callMethod(*function.module, function.name, arguments);
    if (function.name == "getattr" && arguments.size() == 2)
      return attribute(*arguments[0], arguments[1]->name);
    // Anything else could change what the followed values hold.
    const bool functional = function.name.starts_with("__torch__.torch.nn.functional.");
    if (!functional && !function.name.starts_with("torch.")) notPlain("a call of " + function.name);
    std::string name = function.name.substr(function.name.rfind('.') + 1);
    bool inPlace = name.ends_with('_');
    if (inPlace) name.pop_back();
    if (Functions::changesNothing(name, arguments)) return arguments[0];
    // The last argument of these activations is `inplace`.
    inPlace = inPlace || (functional && name.ends_with("lu") && arguments.size() > 1 &&
                          arguments.back()->tensor.scalar() == 1);
    const Traced result = functions_.call(name, arguments);
    if (!inPlace || arguments.empty()) return make({result});
    if (!arguments[0]->tensor.step || !result.step)
      notPlain("state of its own, or an unknown change in place");
    arguments[0]->tensor = result;
    return arguments[0];
  }

  TorchFile& file_;
  Functions functions_;
  std::deque<Value> values_;
  std::deque<std::string> sources_;
  size_t sourceSize_ = 0;
  std::map<std::string_view, std::map<std::string_view, ScriptMethod>> classes_;
  std::map<const Pickled*, Value*> tensors_;
  int depth_ = 0;
};

}  // namespace

std::variant<MlpPolicy, TorchProgram> readTorchScript(const std::string& bytes) {
  TorchFile file(bytes);
  if (file.archive() == nullptr || !file.archive()->hasAtTop("constants.pkl")) {
    throw InputError(
        "it holds what torch.save writes, which does not say how the weights are used. Save the "
        "policy with torch.jit.trace(...).save, or as ONNX");
  }
  for (const std::string& name : file.archive()->names()) {
    if (name.find("nn/modules/rnn") != std::string::npos)
      throw InputError("it is a recurrent policy, and Ballast runs only policies without memory");
    if (name.find("nn/modules/conv") != std::string::npos)
      throw InputError("it is an image policy, and Ballast's tasks are observed as a few numbers");
  }
  try {
    return policyOf(Interpreter(file).action());
  } catch (const InputError& reason) {
    return TorchProgram(bytes, reason.what());
  }
}

}  // namespace ballast
