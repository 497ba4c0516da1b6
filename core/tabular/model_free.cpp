#include "core/tabular/model_free.h"

#include <fmt/format.h>

#include "core/tabular/checkpoints.h"
#include "core/tabular/linear_td.h"

namespace ballast {
namespace {

/// Episodes are short and start anywhere, so that every state is learned whatever the policy does.
constexpr double kRestartChance = 0.25;

/// What the table-based learners share.
class TableLearner {
 public:
  TableLearner(const LearningTask& task, uint32_t seed)
      : task_(task),
        mdp_(task.mdp),
        starts_(nonTerminalStates(mdp_)),
        random_(seed, Purpose::Exploration),
        values_(mdp_.stateCount()) {}

  const std::vector<double>& values() const { return values_; }

 protected:
  /// r + gamma k(V). The penalty counts even when the next state is terminal.
  double robustReward(int step, int outcome) {
    if (step % penaltyInterval(mdp_) == 0) penalty_ = task_.settings.region.penalty(values_);
    return mdp_.reward[outcome] + task_.gamma * penalty_;
  }
  /// Sums to infinity, and its squares do not. The discount in it keeps the early, biased targets
  /// from lingering.
  double stepSize(int& visits) const { return 1 / (1 + (1 - task_.gamma) * visits++); }
  bool restartsAt(int state) {
    return mdp_.isTerminal(state) || random_.uniform() < kRestartChance;
  }
  int randomStart() { return starts_[random_.below(static_cast<int>(starts_.size()))]; }

  const LearningTask& task_;
  const Mdp& mdp_;
  std::vector<int> starts_;
  Random random_;
  std::vector<double> values_;
  double penalty_ = 0;
};

/// Q-learning:  Q(s,a) += alpha [r + gamma k(V) + gamma max Q(s',.) - Q(s,a)]
/// SARSA:       Q(s,a) += alpha [r + gamma k(V) + gamma Q(s',a')    - Q(s,a)]
class Control : public TableLearner {
 public:
  Control(const LearningTask& task, uint32_t seed)
      : TableLearner(task, seed), q_(mdp_.pairCount()), visits_(mdp_.pairCount()) {
    restart();
  }

  void step(int step) {
    const int outcome = mdp_.sampleOutcome(pair_, random_);
    const int next = mdp_.next[outcome];
    const int nextPair = mdp_.isTerminal(next) ? -1 : explore(next, step);
    const bool onPolicy = task_.settings.learner == TabularLearner::Sarsa && nextPair >= 0;
    const double target =
        robustReward(step, outcome) + task_.gamma * (onPolicy ? q_[nextPair] : values_[next]);
    q_[pair_] += stepSize(visits_[pair_]) * (target - q_[pair_]);
    values_[state_] = q_[likeliestPair(mdp_, q_, state_)];
    std::tie(state_, pair_) = std::pair(next, nextPair);
    if (restartsAt(next)) restart();
  }

 private:
  int anyPair(int state) { return mdp_.firstPair[state] + random_.below(mdp_.actionCount(state)); }

  /// Epsilon-greedy. Epsilon must vanish, or SARSA would learn the value of exploring.
  int explore(int state, int step) {
    const double epsilon = 1 / (1 + step / (10.0 * mdp_.pairCount()));
    return random_.uniform() < epsilon ? anyPair(state) : likeliestPair(mdp_, q_, state);
  }

  void restart() {
    state_ = randomStart();
    pair_ = anyPair(state_);
  }

  std::vector<double> q_;
  std::vector<int> visits_;
  int state_ = 0;
  int pair_ = 0;
};

/// TD(lambda):  d = r + gamma k(V) + gamma V(s') - V(s)
///              z = gamma lambda z + [s]
///              V += alpha d z
class Prediction : public TableLearner {
 public:
  Prediction(const LearningTask& task, uint32_t seed)
      : TableLearner(task, seed), visits_(mdp_.stateCount()), state_(randomStart()) {}

  void step(int step) {
    const int outcome =
        mdp_.sampleOutcome(samplePair(mdp_, task_.policy, state_, random_), random_);
    const int next = mdp_.next[outcome];
    const double error =
        robustReward(step, outcome) + task_.gamma * values_[next] - values_[state_];
    // Each entry is one visit's share of z, times that visit's step size. Traces add up, so the
    // steps are smaller than without them.
    traces_.emplace_back(
        state_, stepSize(visits_[state_]) * (1 - (1 - kRestartChance) * task_.settings.lambda));
    for (auto& [state, weight] : traces_) {
      values_[state] += weight * error;
      weight *= task_.gamma * task_.settings.lambda;
    }
    state_ = next;
    if (!restartsAt(next)) return;
    traces_.clear();
    state_ = randomStart();
  }

 private:
  std::vector<int> visits_;
  std::vector<std::pair<int, double>> traces_;
  int state_;
};

/// The expected update of a table-based learner, for one state.
double expectedTarget(const LearningTask& task, int state, Numbers values, double penalty) {
  const Mdp& mdp = task.mdp;
  double best = -kInfinity;
  double mean = 0;
  for (int pair = mdp.firstPair[state]; pair < mdp.firstPair[state + 1]; ++pair) {
    double q = task.gamma * penalty;
    for (int i = mdp.firstOutcome[pair]; i < mdp.firstOutcome[pair + 1]; ++i) {
      q += mdp.probability[i] * (mdp.reward[i] + task.gamma * values[mdp.next[i]]);
    }
    best = std::max(best, q);
    if (!task.settings.controls()) mean += task.policy[pair] * q;
  }
  return task.settings.controls() ? best : mean;
}

}  // namespace

std::vector<Option> options(TabularLearner /*tag*/) {
  return {{"q-learning", "Q-learning"},
          {"sarsa", "SARSA"},
          {"td", "TD(λ)"},
          {"gtd2", "GTD2, linear", "Descends the MSRPBE."},
          {"tdc", "TDC, linear", "Descends the MSRPBE."}};
}

Fields fields(LearningSettings& settings) {
  return {{"learner",
           "Learner",
           choice(settings.learner),
           {},
           "",
           "TD, GTD2 and TDC evaluate the nominal optimal policy."},
          {"region",
           "Proxy region",
           choice(settings.region.ball),
           {},
           "",
           "What nature may add to a row, with no regard to its bounds."},
          {"radius",
           "Its radius",
           &settings.region.radius,
           {0, 10},
           "",
           "Large ones make learning diverge."},
          {"steps", "Steps", &settings.steps, {100, 1e9}, "", "Sampled transitions."},
          {"lambda",
           "Trace λ",
           &settings.lambda,
           {0, 1},
           "",
           "How far back an error reaches.",
           settings.learner == TabularLearner::Td},
          {"features",
           "Features",
           &settings.features,
           {1, 100},
           "",
           "States of like value share one.",
           settings.isLinear()}};
}

LearningRun learn(const LearningTask& task, uint32_t seed, const std::stop_token& stop) {
  if (task.settings.isLinear()) return learnLinear(task, groupedFeatures(task), seed, stop);
  if (task.settings.controls()) return runWithCheckpoints(task, Control(task, seed), stop);
  return runWithCheckpoints(task, Prediction(task, seed), stop);
}

std::optional<std::vector<double>> fixedPointOf(const LearningTask& task,
                                                const std::stop_token& stop) {
  if (task.settings.isLinear()) return linearFixedPoint(task, groupedFeatures(task));
  const double largestReward = task.mdp.largestReward();
  const std::vector<int> states = nonTerminalStates(task.mdp);
  std::vector<double> values(task.mdp.stateCount());
  for (int sweep = 0; sweep < 5000 / (1 - task.gamma) && !hasBlownUp(task, values, largestReward);
       ++sweep) {
    throwIfStopped(stop);
    const double penalty = task.settings.region.penalty(values);
    double change = 0;
    for (const int state : states) {
      // Half steps, like a learner's small ones, also settle where whole ones would swing.
      const double step = (expectedTarget(task, state, values, penalty) - values[state]) / 2;
      values[state] += step;
      change = std::max(change, std::abs(step));
    }
    if (change <= 1e-13 * largestReward / (1 - task.gamma)) return values;
  }
  return std::nullopt;
}

std::string explainDivergence(const LearningTask& task) {
  const int states = task.mdp.stateCount();
  const double overreach = task.settings.region.overreach(states);
  return fmt::format(
      "The robust learner diverges at this radius. It is only sure to converge if γ(1 + β) < 1, "
      "where β is how far "
      "the proxy region can reach beyond real probabilities. Here β is up to {:.3g}, which makes "
      "that {:.3g}. A radius "
      "below {:.2g} is safe.",
      overreach, task.gamma * (1 + overreach),
      (1 / task.gamma - 1) / ProxyRegion{task.settings.region.ball, 1}.overreach(states));
}

}  // namespace ballast
