#pragma once

#include "core/tasks/body_plan.h"

namespace ballast {

/// The rules of any planned body. Its goal decides the start, the reward and the end.
class PlannedRules : public BatchRules<PlannedRules> {
 public:
  explicit PlannedRules(BodyPlan plan) : plan_(std::move(plan)) {}

  TaskSpec spec() const override;
  Mechanism mechanism(std::span<const double> values) const override;
  void reset(const Mechanism& model, Random& random, std::span<double> state) const override;
  void observe(const Mechanism& model, std::span<const double> state,
               std::span<float> observation) const override;
  Outcome judge(const Mechanism& model, const Transition& step) const override;
  std::string whyEnded(const Mechanism& model, std::span<const double> state) const override;
  Scenery scenery(const Mechanism& model, std::span<const double> state) const override;

 private:
  bool seenAsDirection(const Joint& joint) const;
  bool hasFallen(const Mechanism& model, std::span<const double> state) const;
  bool hasStrayed(const Mechanism& model, std::span<const double> state) const;
  double maxTilt() const;

  BodyPlan plan_;
};

}  // namespace ballast
