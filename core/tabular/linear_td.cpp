#include "core/tabular/linear_td.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "core/tabular/checkpoints.h"
#include "core/tabular/dynamic_programming.h"

namespace ballast {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using FeatureMatrix =
    Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

FeatureMatrix matrixOf(const Features& features) {
  return {features.data(), features.count(), features.width()};
}

std::vector<double> valuesOf(const Features& features, const VectorXd& theta) {
  const VectorXd values = matrixOf(features) * theta;
  return {values.begin(), values.end()};
}

/// k(V), and its gradient mu by theta.
struct Penalty {
  Penalty(const LearningTask& task, const Features& features, const VectorXd& theta) {
    VectorXd minimiser(features.count());
    value = task.settings.region.penalty(valuesOf(features, theta),
                                         {minimiser.data(), static_cast<size_t>(minimiser.size())});
    gradient = matrixOf(features).transpose() * minimiser;
  }
  double value = 0;
  VectorXd gradient;
};

/// The expectations behind E[d f] = b + gamma k mean - A theta.
struct Expectations {
  Expectations(const LearningTask& task, const Features& features) {
    const Mdp& mdp = task.mdp;
    const FeatureMatrix phi = matrixOf(features);
    const std::vector<int> states = nonTerminalStates(mdp);
    MatrixXd following = MatrixXd::Zero(phi.rows(), phi.cols());
    VectorXd rewards = VectorXd::Zero(phi.rows());
    for (const int state : states) {
      for (int pair = mdp.firstPair[state]; pair < mdp.firstPair[state + 1]; ++pair) {
        for (int i = mdp.firstOutcome[pair]; i < mdp.firstOutcome[pair + 1]; ++i) {
          following.row(state) += task.policy[pair] * mdp.probability[i] * phi.row(mdp.next[i]);
          rewards[state] += task.policy[pair] * mdp.probability[i] * mdp.reward[i];
        }
      }
    }
    const MatrixXd weighted = phi.transpose() / static_cast<double>(states.size());
    covariance = weighted * phi;
    a = covariance - task.gamma * weighted * following;
    b = weighted * rewards;
    mean = weighted.rowwise().sum();
  }
  MatrixXd covariance, a;
  VectorXd b, mean;
};

///     w     += eta (d - f . w) f
///     GTD2:  theta += alpha (f - gamma f' - gamma mu) (f . w)
///     TDC:   theta += alpha [d f - gamma (f' + mu) (f . w)]
class GradientTd {
 public:
  GradientTd(const LearningTask& task, const Features& features, uint32_t seed)
      : task_(task),
        features_(features),
        states_(nonTerminalStates(task.mdp)),
        random_(seed, Purpose::Exploration),
        theta_(VectorXd::Zero(features.width())),
        w_(theta_),
        average_(theta_),
        penalty_(task, features, theta_) {}

  void step(int step) {
    const Mdp& mdp = task_.mdp;
    if (step % (4 * penaltyInterval(mdp)) == 0) penalty_ = Penalty(task_, features_, theta_);
    const int state = states_[random_.below(static_cast<int>(states_.size()))];
    const int outcome = mdp.sampleOutcome(samplePair(mdp, task_.policy, state, random_), random_);
    const FeatureMatrix phi = matrixOf(features_);
    const auto f = phi.row(state).transpose();
    const auto next = phi.row(mdp.next[outcome]).transpose();
    const double gamma = task_.gamma;

    const double error =
        mdp.reward[outcome] + gamma * (penalty_.value + next.dot(theta_)) - f.dot(theta_);
    const double expected = f.dot(w_);
    // w must track the expected error faster than theta moves, so theta's steps shrink faster.
    const double age = 1 + 8.0 * step / task_.settings.steps;
    const double alpha = 0.04 / age;
    const double eta = 0.04 / std::sqrt(age);
    const double lead = task_.settings.learner == TabularLearner::Gtd2 ? expected : error;
    theta_ += alpha * (lead * f - gamma * expected * (next + penalty_.gradient));
    w_ += eta * (error - expected) * f;
    // The answer is an average over about the latest fifth of the steps, which removes most noise.
    average_ += (theta_ - average_) * (5 / (step + 5.0));
  }

  std::vector<double> values() const { return valuesOf(features_, average_); }

 private:
  const LearningTask& task_;
  const Features& features_;
  std::vector<int> states_;
  Random random_;
  VectorXd theta_, w_, average_;
  Penalty penalty_;
};

}  // namespace

Features groupedFeatures(const LearningTask& task) {
  const std::vector<double> values = worstCaseValues({task.mdp, {}, task.gamma}, task.policy);
  std::vector<int> states = nonTerminalStates(task.mdp);
  std::ranges::stable_sort(states, {}, [&](int state) { return values[state]; });
  const size_t count = std::min<size_t>(task.settings.features, states.size());
  Features features(task.mdp.stateCount(), static_cast<int>(count));
  for (size_t rank = 0; rank < states.size(); ++rank)
    features[states[rank]][rank * count / states.size()] = 1;
  return features;
}

double msrpbe(const LearningTask& task, const Features& features, Numbers theta,
              std::span<double> gradient) {
  const Expectations e(task, features);
  const VectorXd point = Eigen::Map<const VectorXd>(theta.data(), std::ssize(theta));
  const Penalty penalty(task, features, point);
  const VectorXd expectedUpdate = e.b + task.gamma * penalty.value * e.mean - e.a * point;
  const VectorXd w = e.covariance.ldlt().solve(expectedUpdate);
  if (!gradient.empty()) {
    Eigen::Map<VectorXd>(gradient.data(), point.size()) =
        2 * (task.gamma * e.mean.dot(w) * penalty.gradient - e.a.transpose() * w);
  }
  return expectedUpdate.dot(w);
}

std::optional<std::vector<double>> linearFixedPoint(const LearningTask& task,
                                                    const Features& features) {
  const Expectations e(task, features);
  const Eigen::PartialPivLU<MatrixXd> inverse(e.a);
  const VectorXd plain = inverse.solve(e.b);
  const VectorXd perPenalty = task.gamma * inverse.solve(e.mean);
  // For a given k, theta is linear. So only k = penalty(theta(k)) is left, and Newton's method
  // finds the root nearest to 0 of that concave equation, or runs past its peak.
  double k = 0;
  for (int step = 0; step < 100; ++step) {
    const Penalty penalty(task, features, plain + k * perPenalty);
    if (std::abs(penalty.value - k) <= 1e-12 * std::abs(k))
      return valuesOf(features, plain + k * perPenalty);
    const double slope = penalty.gradient.dot(perPenalty);
    if (slope >= 1) break;
    k += (penalty.value - k) / (1 - slope);
  }
  return std::nullopt;
}

LearningRun learnLinear(const LearningTask& task, const Features& features, uint32_t seed,
                        const std::stop_token& stop) {
  return runWithCheckpoints(task, GradientTd(task, features, seed), stop);
}

}  // namespace ballast
