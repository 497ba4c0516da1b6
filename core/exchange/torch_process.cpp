#include "core/exchange/torch_process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>
#include <csignal>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/exchange/limits.h"

namespace ballast {
namespace {

/// Calls `move` until all `size` bytes have gone through the socket.
template <class Byte, class Move>
bool moveAll(Byte* bytes, size_t size, Move move) {
  while (size > 0) {
    const ssize_t moved = move(bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

}  // namespace

bool sendMessage(int socket, const nlohmann::json& message) {
  std::string bytes(sizeof(uint64_t), '\0');
  nlohmann::json::to_cbor(message, bytes);
  const uint64_t size = bytes.size() - sizeof(uint64_t);
  std::memcpy(bytes.data(), &size, sizeof(size));
  return moveAll(bytes.data(), bytes.size(),
                 [&](const char* at, size_t left) { return send(socket, at, left, MSG_NOSIGNAL); });
}

bool receiveMessage(int socket, nlohmann::json& message) {
  const auto receive = [&](char* at, size_t left) { return recv(socket, at, left, 0); };
  uint64_t size = 0;
  if (!moveAll(reinterpret_cast<char*>(&size), sizeof(size), receive) ||
      size > 2 * kLargestPolicyFile)
    return false;
  std::string bytes(size, '\0');
  if (!moveAll(bytes.data(), size, receive)) return false;
  message = nlohmann::json::from_cbor(bytes);
  return true;
}

TorchProcess::TorchProcess() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start ballast-torch");
  }
  socket_ = ends[0];
  const timeval patience = {.tv_sec = 60};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));

  std::string program = (boost::dll::program_location().parent_path() / "ballast-torch").string();
  const std::array<char*, 2> arguments = {program.data(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  // Whatever a program prints must not end up among our data.
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  const int error =
      posix_spawn(&child_, program.c_str(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error == 0) return;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start " + program);
}

TorchProcess::~TorchProcess() {
  close(socket_);
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

nlohmann::json TorchProcess::ask(const nlohmann::json& request) {
  nlohmann::json answer;
  if (!sendMessage(socket_, request) || !receiveMessage(socket_, answer)) {
    shutdown(socket_, SHUT_RDWR);  // a late answer must not pass for the next one
    throw InputError("the TorchScript program crashed, or gave no answer for a minute");
  }
  if (answer.contains("error"))
    throw InputError("TorchScript failed: " + answer["error"].get<std::string>());
  return answer;
}

}  // namespace ballast
