#pragma once

#include <sys/types.h>

#include <nlohmann/json_fwd.hpp>

namespace ballast {

/// A running `ballast-torch`, the one program that loads LibTorch. That library takes a third of a
/// second and 150 MB to load, and Debian's build of it cannot share a process with Qt 6.
///
/// Each request and each answer is eight bytes of length, and then CBOR.
class TorchProcess {
 public:
  TorchProcess();
  TorchProcess(const TorchProcess&) = delete;
  TorchProcess& operator=(const TorchProcess&) = delete;
  ~TorchProcess();

  /// Throws InputError if the answer is an error, or if none comes.
  nlohmann::json ask(const nlohmann::json& request);

 private:
  int socket_ = -1;
  pid_t child_ = 0;
};

// Both ends use these. They return false once the other end is gone.
bool sendMessage(int socket, const nlohmann::json& message);
bool receiveMessage(int socket, nlohmann::json& message);

}  // namespace ballast
