#pragma once

#include <stop_token>

#include "core/tabular/mdp.h"
#include "core/tabular/proxy_region.h"

// Robust learning from samples alone (Roy, Xu and Pokutta 2017). Each learner is its plain form
// with gamma k(V) added to the reward; with a radius of 0 it is the plain form.
namespace ballast {

enum class TabularLearner { QLearning, Sarsa, Td, Gtd2, Tdc };
std::vector<Option> options(TabularLearner);

struct LearningSettings {
  TabularLearner learner = TabularLearner::QLearning;
  ProxyRegion region = {Ball::L2, 0.005};
  int steps = 2'000'000;
  double lambda = 0.5;
  int features = 6;

  /// The others evaluate a given policy.
  bool controls() const {
    return learner == TabularLearner::QLearning || learner == TabularLearner::Sarsa;
  }
  bool isLinear() const {
    return learner == TabularLearner::Gtd2 || learner == TabularLearner::Tdc;
  }
  bool operator==(const LearningSettings&) const = default;
};
Fields fields(LearningSettings& settings);

struct LearningTask {
  const Mdp& mdp;
  double gamma;
  LearningSettings settings;
  TabularPolicy policy = {};  ///< For the learners that evaluate one.
};

struct LearningRun {
  struct Checkpoint {
    int step;
    std::vector<double> values;
  };
  std::vector<Checkpoint> checkpoints;
  bool blewUp = false;  ///< If so, it was stopped at its last checkpoint.
};

LearningRun learn(const LearningTask& task, uint32_t seed, const std::stop_token& stop = {});

/// The values that the learner should reach, computed from the model. Empty if there are none,
/// because the radius is too large.
std::optional<std::vector<double>> fixedPointOf(const LearningTask& task,
                                                const std::stop_token& stop = {});

/// Says which condition a radius that diverges has broken.
std::string explainDivergence(const LearningTask& task);

}  // namespace ballast
