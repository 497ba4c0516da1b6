#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ballast {

/// Something that the user can correct. The command line exits with status 2 on it.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
};

/// An error in one setting. The key lets whoever read the file add the line.
class SettingError : public InputError {
 public:
  /// `key` is a path such as "agent[1].ppo.gamma"; `problem` follows it in the message.
  SettingError(std::string key, std::string problem);

  const std::string& key() const { return key_; }
  const std::string& problem() const { return problem_; }

 private:
  std::string key_;
  std::string problem_;
};

/// Runs `body`, and prefixes the key of any SettingError from it with `parent`.
template <class Body>
decltype(auto) underKey(std::string_view parent, Body&& body) {
  try {
    return body();
  } catch (const SettingError& error) {
    const std::string_view dot = error.key().empty() ? "" : ".";
    throw SettingError(std::string(parent).append(dot).append(error.key()), error.problem());
  }
}

/// Thrown out of long work when its stop token is triggered.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

/// Thrown by a training whose numbers have run away. It ends that one seed, not the job.
class LossNotFinite : public std::exception {
 public:
  const char* what() const noexcept override {
    return "the loss is no longer a finite number (NaN); try a lower learning rate or discount";
  }
};

/// Runs a program's body, and turns an exception into a message on standard error and an exit
/// status: 2 for an InputError, and 1 for any other.
int exitStatusOf(const char* program, const std::function<int()>& body);
constexpr int kBadInputStatus = 2;

/// Says that `name` is no valid `what`, suggests the nearest of `valid`, and lists them.
std::string unknownName(std::string_view what, std::string_view name,
                        const std::vector<std::string>& valid);

}  // namespace ballast
