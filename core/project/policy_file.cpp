#include "core/project/policy_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/exchange/limits.h"
#include "core/exchange/onnx.h"
#include "core/exchange/sb3.h"
#include "core/project/piece_file.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;
constexpr std::array<std::string_view, 7> kExtensions = {".policy", ".zip", ".onnx", ".pt",
                                                         ".pth",    ".jit", ".ts"};

std::string extensionOf(const fs::path& file) { return lowerCase(file.extension().string()); }

PieceContent readForeign(std::string bytes, const fs::path& file) {
  const std::string extension = extensionOf(file);
  if (extension == ".onnx") return Training{readOnnx(bytes, fs::absolute(file).parent_path())};
  if (extension == ".zip") return readSb3(std::move(bytes), findNormalizers(file));
  auto script = readTorchScript(bytes);
  if (auto* plain = std::get_if<MlpPolicy>(&script)) return Training{std::move(*plain)};
  return std::get<TorchProgram>(script);
}

/// Outputs that the file does not bound are scores for a discrete task, and else in its units.
void interpretOutputs(MlpPolicy& policy, const Task& task) {
  if (policy.units.empty() || std::isfinite(policy.units[0].high)) return;
  const ActionSpace space = task.actionSpace();
  if (space.size != policy.space.size) return;
  policy.space = space;
  policy.units = MlpPolicy::forTask(task, policy.network).units;
  if (!space.discrete) policy.network.scaleOutputs(static_cast<float>(1 / task.spec().actionUnit));
}

std::vector<TaskSettings> tasksFitting(const MlpPolicy& policy) {
  std::vector<TaskSettings> fitting;
  for (const Option& option : taskOptions()) {
    for (const Actions actions : {Actions::Discrete, Actions::Continuous}) {
      if (option.name == kCustomTask) continue;
      TaskSettings settings = defaultTaskSettings(option.name);
      if (actions == Actions::Discrete && Task(settings).motors().size() > 1) continue;
      settings.actions = actions;
      if (policy.fits(Task(settings))) fitting.push_back(settings);
    }
  }
  return fitting;
}

}  // namespace

bool isPolicyFile(const fs::path& file) {
  return std::ranges::count(kExtensions, extensionOf(file)) > 0;
}

std::string policyPatterns() { return fmt::format("*{}", fmt::join(kExtensions, " *")); }

PieceContent loadPolicy(const fs::path& file) {
  if (isPolicyFile(file) && extensionOf(file) != ".policy") {
    std::string bytes = readFile(file, kLargestPolicyFile);
    try {
      return readForeign(std::move(bytes), file);
    } catch (const InputError& error) {
      throw InputError(file.string() + ": " + error.what());
    }
  }
  PieceContent content = loadPiece(file);
  if (const auto* failure = std::get_if<Failure>(&content)) {
    throw InputError(file.string() + " is of a training that failed: " + failure->reason);
  }
  if (policyIn(content) == nullptr) throw InputError(file.string() + " holds scores, not a policy");
  return content;
}

void fitToTask(PieceContent& policy, const Task& task) {
  if (auto* program = std::get_if<TorchProgram>(&policy)) {
    program->space = task.actionSpace();
    program->actionUnit = task.spec().actionUnit;
    return;
  }
  MlpPolicy& network = std::get<Training>(policy).policy;
  interpretOutputs(network, task);
  if (network.fits(task)) return;
  const auto describe = [](size_t observations, ActionSpace space) {
    return fmt::format("{} observations and {} {} action{}", observations, space.size,
                       space.discrete ? "discrete" : "continuous", space.size == 1 ? "" : "s");
  };
  const std::vector<TaskSettings> fitting = tasksFitting(network);
  std::string hint;
  for (const TaskSettings& other : fitting) {
    hint += fmt::format("{} {} with {} actions", hint.empty() ? ". It would fit" : ", or",
                        Task(other).spec().title, optionOf(other.actions).name);
  }
  throw WrongTask(fmt::format("the policy has {}, but the task has {}{}",
                              describe(network.scaling.centre.size(), network.space),
                              describe(task.spec().observations.size(), task.actionSpace()), hint),
                  fitting);
}

FittedPolicy loadPolicyFor(const fs::path& file, const Task& task) {
  FittedPolicy fitted = {loadPolicy(file)};
  if (auto* training = std::get_if<Training>(&fitted.content)) training->curve.clear();
  fitted.checksum = fmt::format("{:016x}", stableHash(encodePiece(fitted.content)));
  fitToTask(fitted.content, task);
  return fitted;
}

void exportPolicy(const Training& training, const fs::path& file) {
  const std::string extension = extensionOf(file);
  if (extension == ".onnx") return writeFile(file, onnxOf(training.policy));
  if (extension == ".pt") return writeFile(file, torchScriptOf(training.policy));
  if (extension == ".policy") return writeFile(file, encodePiece(training));
  throw InputError(file.string() + ": a policy is saved as .onnx, .pt (TorchScript) or .policy");
}

}  // namespace ballast
