#pragma once

#include "core/tasks/rules.h"

namespace ballast {

/// What a policy outputs: one of several choices, or numbers from -1 to 1.
struct ActionSpace {
  bool discrete = true;
  int size = 0;  ///< The count of choices, or of numbers.

  /// Numbers in one action: a discrete action is its index.
  int width() const { return discrete ? 1 : size; }
  bool operator==(const ActionSpace&) const = default;
};

/// One value for each of a task's parameters, in their order.
using ParameterValues = std::vector<double>;

/// A task's rules with its settings. It is constant, so threads may share it.
class Task {
 public:
  /// Throws SettingError, with a key of the `[task]` table.
  explicit Task(TaskSettings settings);

  const TaskSettings& settings() const { return settings_; }
  const TaskSpec& spec() const { return spec_; }
  const Rules& rules() const { return *rules_; }
  ActionSpace actionSpace() const;
  bool succeeds(double score) const { return score >= spec_.success; }
  /// The joints that have a motor.
  const std::vector<int>& motors() const { return motors_; }

  /// The rules' masses and lengths, and then all that any mechanism has: gravity, motor strength,
  /// friction, damping, and factors on all masses and all lengths.
  const std::vector<Parameter>& parameters() const { return spec_.parameters; }
  std::vector<std::string> parameterNames() const;
  /// "mass" and "length" stand for the two that the task's system sweep varies.
  /// Throws SettingError with an empty key if there is no such parameter.
  int parameterIndex(std::string_view name) const;
  ParameterValues nominalValues() const;

  /// Builds a model from nothing, so no derived quantity can be stale.
  Mechanism model(const ParameterValues& values, Engine engine) const;
  Mechanism nominalModel(Engine engine) const { return model(nominalValues(), engine); }

 private:
  using Setter = std::function<void(Mechanism&, double)>;
  void addSharedParameters(const Mechanism& plain);

  TaskSettings settings_;
  std::shared_ptr<const Rules> rules_;
  TaskSpec spec_;
  std::vector<int> motors_;
  size_t ownParameters_ = 0;
  std::vector<Setter> setters_;  // for the parameters between the rules' own and the two factors
};

/// "left_foot" as "Left foot".
std::string labelFromName(std::string name);

}  // namespace ballast
