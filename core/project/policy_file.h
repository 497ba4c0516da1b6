#pragma once

#include "core/base/error.h"
#include "core/project/results.h"

// Policies in files: Ballast's own, Stable-Baselines3's, ONNX and TorchScript. The extension says
// which. Errors are InputErrors that name the file and the cause.
namespace ballast {

bool isPolicyFile(const std::filesystem::path& file);
/// "*.policy *.zip ...", for a file dialog.
std::string policyPatterns();

/// A Training or a TorchProgram. Nothing in the file is run.
PieceContent loadPolicy(const std::filesystem::path& file);

struct WrongTask : InputError {
  WrongTask(const std::string& message, std::vector<TaskSettings> tasks)
      : InputError(message), fitting(std::move(tasks)) {}
  std::vector<TaskSettings> fitting;  ///< The built-in tasks that have the policy's shape.
};

/// Makes a loaded policy act in the task. Throws WrongTask if it cannot.
void fitToTask(PieceContent& policy, const Task& task);

struct FittedPolicy {
  PieceContent content;
  /// Of what the policy is made of, so a normalizer or a file of weights counts too.
  std::string checksum;
};
FittedPolicy loadPolicyFor(const std::filesystem::path& file, const Task& task);

/// Writes a .policy, .onnx or .pt file.
void exportPolicy(const Training& training, const std::filesystem::path& file);

}  // namespace ballast
