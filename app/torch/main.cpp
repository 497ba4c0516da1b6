// ballast-torch: runs and writes TorchScript for the other two programs, which do not load
// LibTorch. It answers requests on standard input, which is a socket; see
// core/exchange/torch_process.h.
#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/serialization/import.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/exchange/torch_process.h"

namespace {

using nlohmann::json;

/// Row by row: a batch's size would change the last bits, and replays must be exact.
json run(torch::jit::Module& module, std::vector<float> observations, int64_t width) {
  std::vector<float> outputs;
  for (size_t first = 0; first < observations.size(); first += width) {
    c10::IValue result =
        module.forward({at::from_blob(&observations[first], {1, width}, at::kFloat)});
    if (result.isTuple()) result = c10::IValue(result.toTupleRef().elements().at(0));
    const at::Tensor action = result.toTensor().to(at::kFloat).contiguous();
    outputs.insert(outputs.end(), action.data_ptr<float>(),
                   action.data_ptr<float>() + action.numel());
  }
  return {{"outputs", outputs}};
}

json define(const std::string& code, const json& tensors) {
  torch::jit::Module module("__torch__.Policy");
  module.register_attribute("training", c10::BoolType::get(), false);
  for (const auto& [name, stored] : tensors.items()) {
    std::vector<float> values = stored.at("values");
    const int64_t columns = stored.at("columns");
    const at::Tensor flat =
        at::from_blob(values.data(), {static_cast<int64_t>(values.size())}, at::kFloat).clone();
    module.register_buffer(name, columns > 0 ? flat.view({-1, columns}) : flat);
  }
  module.define(code);
  std::ostringstream stream;
  module.save(stream);
  const std::string bytes = stream.str();
  return {{"archive", json::binary({bytes.begin(), bytes.end()})}};
}

json answer(const json& request, torch::jit::Module& module) {
  if (request.contains("define")) return define(request["define"], request.at("tensors"));
  if (request.contains("run")) return run(module, request["run"], request.at("width"));
  const auto& bytes = request.at("load").get_binary();
  std::istringstream stream(std::string(bytes.begin(), bytes.end()));
  module = torch::jit::load(stream, c10::Device(at::kCPU));
  module.eval();
  return json::object();
}

/// TorchScript's messages end with the cause, after a trace of the code.
std::string lastLine(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

int main() {
  at::set_num_threads(1);
  const at::NoGradGuard noGradients;
  // Optimising a graph after its first runs would change the last bits too.
  torch::jit::setGraphExecutorOptimize(false);
  torch::jit::Module module;
  for (json request; ballast::receiveMessage(STDIN_FILENO, request);) {
    json reply;
    try {
      reply = answer(request, module);
    } catch (const c10::Error& error) {
      reply["error"] = lastLine(error.what_without_backtrace());
    } catch (const std::exception& error) {
      reply["error"] = lastLine(error.what());
    }
    ballast::sendMessage(STDIN_FILENO, reply);
  }
}
