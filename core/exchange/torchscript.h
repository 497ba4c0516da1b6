#pragma once

#include <mutex>
#include <variant>

#include "core/rollout/policy.h"

namespace ballast {

class TorchProcess;

/// A TorchScript file that is no plain MLP. It is a program, so it runs only once the user has
/// agreed, and then in a `ballast-torch` process of its own.
class TorchProgram final : public Policy {
 public:
  TorchProgram(std::string bytes, std::string reason);

  const std::string& bytes() const { return shared_->bytes; }
  /// What keeps it from being a plain MLP.
  const std::string& reason() const { return shared_->reason; }

  /// Agreement lasts as long as this process, and no file can give it.
  static void trustAll();
  static void trust(uint64_t fingerprint);
  static std::vector<uint64_t> trusted();
  uint64_t fingerprint() const { return shared_->fingerprint; }
  bool isTrusted() const;

  /// The program's first output for each row. Throws InputError if it fails, or is not trusted.
  void run(const Rows<float>& observations, Rows<float>& outputs) const;

  /// For a discrete task the output is an index, or a score for each choice. For a continuous one
  /// it is in the task's units.
  void act(const Rows<float>& observations, std::span<Random> streams,
           Rows<float>& actions) const override;

  ActionSpace space;
  double actionUnit = 1;

 private:
  struct Shared {
    std::string bytes;
    std::string reason;
    uint64_t fingerprint = 0;
    std::mutex mutex;
    std::shared_ptr<TorchProcess> process;
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

/// Reads the module's code without running it. Throws InputError if the file is no TorchScript.
std::variant<MlpPolicy, TorchProgram> readTorchScript(const std::string& bytes);

/// A module with the same inputs and outputs as `onnxOf` gives.
std::string torchScriptOf(const MlpPolicy& policy);

}  // namespace ballast
