// The parts of torchscript.h that need LibTorch, and so go through ballast-torch.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/exchange/torch_process.h"
#include "core/exchange/torchscript.h"

namespace ballast {
namespace {

using nlohmann::json;

struct Agreement {
  std::mutex mutex;
  bool toAll = false;
  std::set<uint64_t> fingerprints;
};

Agreement& agreement() {
  static Agreement given;
  return given;
}

}  // namespace

TorchProgram::TorchProgram(std::string bytes, std::string reason) {
  shared_->fingerprint = stableHash(bytes);
  shared_->bytes = std::move(bytes);
  shared_->reason = std::move(reason);
}

void TorchProgram::trustAll() {
  const std::scoped_lock lock(agreement().mutex);
  agreement().toAll = true;
}

void TorchProgram::trust(uint64_t fingerprint) {
  const std::scoped_lock lock(agreement().mutex);
  agreement().fingerprints.insert(fingerprint);
}

std::vector<uint64_t> TorchProgram::trusted() {
  const std::scoped_lock lock(agreement().mutex);
  return {agreement().fingerprints.begin(), agreement().fingerprints.end()};
}

bool TorchProgram::isTrusted() const {
  const std::scoped_lock lock(agreement().mutex);
  return agreement().toAll || agreement().fingerprints.contains(fingerprint());
}

void TorchProgram::run(const Rows<float>& observations, Rows<float>& outputs) const {
  if (!isTrusted()) {
    throw InputError(fmt::format(
        "this TorchScript file is a program, not a plain MLP ({}). Running it lets it do whatever "
        "you can. If you trust it, add --trust-torchscript, or agree in the window",
        reason()));
  }
  const std::scoped_lock lock(shared_->mutex);
  if (!shared_->process) {
    auto process = std::make_shared<TorchProcess>();
    process->ask({{"load", json::binary({bytes().begin(), bytes().end()})}});
    shared_->process = std::move(process);
  }
  const std::vector<float> flat(observations.all().begin(), observations.all().end());
  const std::vector<float> answer =
      shared_->process->ask({{"run", flat}, {"width", observations.width()}}).at("outputs");
  const int rows = std::max(observations.count(), 1);
  if (answer.size() % rows != 0 ||
      !std::ranges::all_of(answer, [](float x) { return std::isfinite(x); })) {
    throw InputError(
        "the TorchScript program does not give finite numbers, as many for each observation");
  }
  outputs.resize(observations.count(), static_cast<int>(answer.size()) / rows);
  std::copy_n(answer.begin(), outputs.all().size(), outputs.data());
}

void TorchProgram::act(const Rows<float>& observations, std::span<Random> /*streams*/,
                       Rows<float>& actions) const {
  Rows<float> outputs;
  run(observations, outputs);
  if (outputs.width() != space.size && outputs.width() != space.width()) {
    throw InputError(
        fmt::format("the TorchScript program gives {} numbers, but the task has {} actions",
                    outputs.width(), space.size));
  }
  actions.resize(outputs.count(), space.width());
  for (int row = 0; row < outputs.count(); ++row) {
    const std::span<const float> output = outputs[row];
    if (!space.discrete) {
      for (int i = 0; i < space.size; ++i)
        actions[row][i] = static_cast<float>(output[i] / actionUnit);
      continue;
    }
    const float index = output.size() == 1
                            ? output[0]
                            : static_cast<float>(std::ranges::max_element(output) - output.begin());
    if (index < 0 || index >= static_cast<float>(space.size) || index != std::floor(index)) {
      throw InputError(
          fmt::format("the TorchScript program chose {}, but the task's actions are 0 to {}", index,
                      space.size - 1));
    }
    actions[row][0] = index;
  }
}

std::string torchScriptOf(const MlpPolicy& policy) {
  json tensors = json::object();
  std::string code = "def forward(self, x):\n";
  const auto buffer = [&](const std::string& name, const std::vector<float>& values,
                          int columns = 0) {
    tensors[name] = {{"values", values}, {"columns", columns}};
    return "self." + name;
  };
  const auto assign = [&](const std::string& expression) {
    code += "    x = " + expression + "\n";
  };
  const auto clip = [&](float limit) {
    if (std::isfinite(limit))
      assign(fmt::format("torch.clamp(x, {:#.9g}, {:#.9g})", -limit, limit));
  };
  assign(fmt::format("(x - {}) * {}", buffer("centre", policy.scaling.centre),
                     buffer("factor", policy.scaling.factor)));
  clip(policy.scaling.limit);
  int number = 0;
  for (const DenseLayer& layer : policy.network.dense()) {
    const std::string name = fmt::format("layer{}_", ++number);
    assign(fmt::format("torch.linear(x, {}, {})",
                       buffer(name + "weight", layer.weights, layer.inputs()),
                       buffer(name + "bias", layer.biases)));
    std::string function = optionOf(layer.activation).name;
    std::ranges::replace(function, '-', '_');
    if (layer.activation != Activation::Identity) assign(fmt::format("torch.{}(x)", function));
  }
  if (policy.space.discrete) {
    assign("torch.argmax(x, -1)");
  } else {
    clip(policy.outputLimit());
    if (policy.squashes) assign("torch.tanh(x)");
    const Scaling units = policy.unitScaling();
    assign(fmt::format("x * {} + {}", buffer("action_half", units.factor),
                       buffer("action_middle", units.centre)));
  }
  const json answer =
      TorchProcess().ask({{"define", code + "    return x\n"}, {"tensors", tensors}});
  const auto& bytes = answer.at("archive").get_binary();
  return {bytes.begin(), bytes.end()};
}

}  // namespace ballast
