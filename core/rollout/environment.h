#pragma once

#include "core/rollout/actuator.h"

namespace ballast {

/// A task on an engine, as a function from states to next states. Each thread needs its own.
///
/// A state holds the joints' positions and speeds, the rules' memory and the actuator's memory.
/// An input holds one number for each motor, and then a push's x and y in newtons and its link.
class Environment {
 public:
  Environment(const Task& task, Engine engine);

  const Task& task() const { return task_; }
  int stateSize() const { return stateSize_; }
  int inputSize() const { return static_cast<int>(task_.motors().size()) + 3; }
  /// The link that random pushes hit.
  int pushedLink() const { return pushedLink_; }
  /// What each motor was told in the last step, from -1 to 1.
  const Rows<double>& commands() const { return commands_; }

  /// A row that diverges keeps its state and earns nothing.
  void step(Models models, const Rows<double>& inputs, const Rows<double>& before,
            Rows<double>& after, std::vector<Outcome>& outcomes);

 private:
  const Task& task_;
  Mechanism layout_;
  Actuator actuator_;
  std::unique_ptr<Simulator> simulator_;
  int stateSize_;
  int pushedLink_;
  std::vector<int> wrappingJoints_;

  Rows<double> commands_;
  Rows<double> forces_;
  std::vector<uint8_t> diverged_;
};

}  // namespace ballast
