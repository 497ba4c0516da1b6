#pragma once

#include "core/nn/mlp.h"
#include "core/tasks/task.h"

namespace ballast {

/// Chooses actions. It is constant, so threads may share it.
class Policy {
 public:
  virtual ~Policy() = default;

  /// One action for each observation: an index, or numbers that the environment clips to +-1.
  /// Only a policy that acts at random draws from `streams`, which has one for each row.
  virtual void act(const Rows<float>& observations, std::span<Random> streams,
                   Rows<float>& actions) const = 0;
};

/// Brings observations from physical units to about +-1, where networks learn best.
struct Scaling {
  static Scaling forTask(const Task& task);
  void apply(const Rows<float>& observations, Rows<float>& scaled) const;

  std::vector<float> centre;
  std::vector<float> factor;
  float limit = std::numeric_limits<float>::infinity();  ///< Scaled values are clipped to this.
};

/// A network that acts greedily: the likeliest choice, or the mean of its Gaussian.
struct MlpPolicy final : Policy {
  MlpPolicy(Scaling inputScaling, Mlp actor, ActionSpace actionSpace)
      : scaling(std::move(inputScaling)), network(std::move(actor)), space(actionSpace) {}

  void act(const Rows<float>& observations, std::span<Random> streams,
           Rows<float>& actions) const override;

  /// With the scaling and the units that the task suggests.
  static MlpPolicy forTask(const Task& task, Mlp actor);

  /// Whether it has the task's observations and actions.
  bool fits(const Task& task) const;

  /// The network's continuous outputs are clipped to this, before any tanh.
  float outputLimit() const;
  /// From an action within +-1 to the units: times `factor`, plus `centre`.
  Scaling unitScaling() const;
  /// As the policy acts outside Ballast: with continuous actions clipped, and in its units.
  void actInUnits(const Rows<float>& observations, Rows<float>& actions) const;
  /// Turns the network's continuous outputs into actions.
  void squash(Rows<float>& outputs) const;

  Scaling scaling;
  Mlp network;
  ActionSpace space;
  bool squashes = false;  ///< Whether continuous outputs pass through tanh.
  float squashLimit = std::numeric_limits<float>::infinity();
  /// What the actions -1 and 1 are called outside Ballast, for each output. Empty for -1 and 1;
  /// infinite for a file that does not say, until it meets a task.
  std::vector<Range> units;
};

/// The baseline that every score is measured against.
class RandomPolicy final : public Policy {
 public:
  explicit RandomPolicy(ActionSpace space) : space_(space) {}

  void act(const Rows<float>& observations, std::span<Random> streams,
           Rows<float>& actions) const override;

 private:
  ActionSpace space_;
};

}  // namespace ballast
