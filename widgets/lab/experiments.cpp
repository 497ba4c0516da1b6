#include "widgets/lab/experiments.h"

#include "core/base/parallel.h"
#include "core/tabular/actor_critic.h"
#include "widgets/lab/board.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

using Curve = LineChart::Curve;
constexpr int kRepeats = 10;

QString sideName(int side) { return side == 0 ? QObject::tr("nominal") : QObject::tr("robust"); }
QColor sideColour(int side) { return side == 0 ? agentColour(0) : QColor(kChangedColour); }

LineChart::Point pointOf(double x, const std::vector<double>& sample) {
  const Estimate estimate = estimateOf(sample);
  return {x, estimate.mean, estimate.interval, estimate.seeds};
}

Curve levelLine(int side, double value, double until) {
  return {.name = QObject::tr("%1, exact").arg(sideName(side)),
          .colour = sideColour(side),
          .points = {{0, value}, {until, value}},
          .dashed = true};
}

class Experiments {
 public:
  Experiments(const LabSettings& lab, uint32_t seed, std::stop_token stop)
      : lab_(lab),
        problem_(problemOf(lab)),
        mdp_(problem_.mdp),
        seed_(seed),
        accuracy_{1e-6 * std::max(mdp_.largestReward(), 1e-9), std::move(stop)} {}

  /// What each policy earns as the true model moves further from the nominal one.
  ExperimentResult price() {
    const double widest = lab_.ambiguity.radius > 0 ? 2 * lab_.ambiguity.radius : 0.2;
    // The nominal curve is dashed and on top, so that both show where the policies agree.
    for (const int side : {1, 0}) {
      const TabularPolicy policy = solve(side).policy;
      Curve& curve = chart_->curves.emplace_back(
          Curve{QObject::tr("%1 policy").arg(sideName(side)), sideColour(side)});
      curve.dashed = side == 0;
      for (int i = 0; i <= 20; ++i) {
        Ambiguity truth = lab_.ambiguity;
        truth.radius = widest * i / 20;
        curve.points.push_back(
            {truth.radius, worstCaseValues({mdp_, truth, lab_.gamma}, policy, lab_.horizon,
                                           accuracy_)[problem_.start]});
      }
    }
    return finish(
        QObject::tr("The price of robustness"),
        lab_.horizon > 0 ? QObject::tr("Each keeps its first stage's policy throughout.")
                         : QObject::tr("Each policy's worst case."),
        QObject::tr("True perturbation (%1 radius)").arg(qt(optionOf(lab_.ambiguity.kind).label)),
        QObject::tr("Return"));
  }

  ExperimentResult convergence() {
    const int sweeps = lab_.horizon > 0
                           ? lab_.horizon
                           : static_cast<int>(std::clamp(4 / (1 - lab_.gamma), 10.0, 2000.0));
    for (const int side : {0, 1}) {
      const Bellman bellman = bellmanOf(side);
      Solution solution = Solution::start(mdp_);
      Curve curve = {sideName(side), sideColour(side)};
      for (int done = 0; done <= sweeps; ++done, sweep(bellman, solution)) {
        throwIfStopped(accuracy_.stop);
        curve.points.push_back({1.0 * done, solution.values[problem_.start]});
      }
      chart_->curves.push_back(std::move(curve));
      if (lab_.horizon == 0)
        chart_->curves.push_back(levelLine(side, solve(side).values[problem_.start], sweeps));
    }
    return finish(QObject::tr("Value iteration"), {}, QObject::tr("Iteration"),
                  QObject::tr("Value of the start"));
  }

  ExperimentResult fromData() {
    constexpr std::array kSamples = {10, 30, 100, 300, 1000, 3000, 10'000, 100'000};
    for (const int side : {0, 1}) {
      Curve earned = {QObject::tr("%1, earned").arg(sideName(side)), sideColour(side)};
      Curve promised = {.name = QObject::tr("%1, promised").arg(sideName(side)),
                        .colour = sideColour(side),
                        .dashed = true};
      for (const int samples : kSamples) {
        std::vector<double> promises(kRepeats);
        std::vector<double> earnings(kRepeats);
        parallelFor(kRepeats, [&](int repeat) {
          Random random(seed_ + repeat, Purpose::TrainingNoise, samples);
          const Promise result =
              planAndTry(estimateFrom(mdp_, samples, random),
                         side == 0 ? Ambiguity{} : ambiguityFor(mdp_, samples, lab_.data), mdp_,
                         lab_.gamma, problem_.start, accuracy_);
          promises[repeat] = result.promised;
          earnings[repeat] = result.earned;
        });
        promised.points.push_back(pointOf(samples, promises));
        earned.points.push_back(pointOf(samples, earnings));
      }
      chart_->curves.insert(chart_->curves.end(), {earned, promised});
    }
    chart_->logarithmicX = true;
    return finish(QObject::tr("Planning from data"),
                  QObject::tr("Mean and 95 % interval over %1 data sets.").arg(kRepeats),
                  QObject::tr("Samples of each state and action"), QObject::tr("Return"));
  }

  ExperimentResult modelFree() {
    QString note;
    const TabularPolicy policy =
        solveInfiniteHorizon(bellmanOf(0), Solution::start(mdp_), accuracy_).policy;
    for (const int side : {0, 1}) {
      LearningTask task = {mdp_, lab_.gamma, lab_.learning, policy};
      if (side == 0) task.settings.region.radius = 0;
      const auto exact = fixedPointOf(task, accuracy_.stop);
      const LearningRun run = exact ? learn(task, seed_, accuracy_.stop) : LearningRun{};
      if (!exact || run.blewUp) {
        note = qt(explainDivergence(task));
        continue;
      }
      Curve curve = {sideName(side), sideColour(side)};
      for (const auto& checkpoint : run.checkpoints)
        curve.points.push_back({1.0 * checkpoint.step, checkpoint.values[problem_.start]});
      chart_->curves.insert(chart_->curves.end(), {curve, levelLine(side, (*exact)[problem_.start],
                                                                    task.settings.steps)});
    }
    chart_->xUnit = 1000;
    ExperimentResult result =
        finish(qt(optionOf(lab_.learning.learner).label),
               QObject::tr("From samples, against its own fixed point."),
               QObject::tr("Steps (thousands)"), QObject::tr("Value of the start"));
    chart_->xColumn = "steps";
    result.note = note;
    return result;
  }

  ExperimentResult actorCritic() {
    constexpr int kSteps = 20'000;
    const Problem bets = singleStep();
    const std::array names = {QObject::tr("aggressive"), QObject::tr("soft-robust"),
                              QObject::tr("robust")};
    for (int attitude = 0; attitude < 3; ++attitude) {
      std::vector<std::vector<TabularPolicy>> runs;
      TabularPolicy total(bets.mdp.pairCount());
      for (int repeat = 0; repeat < kRepeats; ++repeat) {
        runs.push_back(trainActorCritic(static_cast<Attitude>(attitude), bets.mdp,
                                        singleStepModels(), 0, kSteps, seed_ + repeat));
        std::ranges::transform(total, runs.back().back(), total.begin(), std::plus());
      }
      const int chosen = likeliestPair(bets.mdp, total, 0);
      Curve curve = {QObject::tr("%1 picks “%2”").arg(names[attitude], qt(bets.actionName(chosen))),
                     attitude == 1 ? agentColour(2) : sideColour(attitude / 2)};
      for (size_t i = 0; i < runs.front().size(); ++i) {
        std::vector<double> sample;
        sample.reserve(runs.size());
        for (const auto& run : runs) sample.push_back(run[i][chosen]);
        curve.points.push_back(pointOf(kSteps / 100.0 * static_cast<double>(i), sample));
      }
      chart_->curves.push_back(std::move(curve));
    }
    return finish(QObject::tr("Actor-critics on the single step"),
                  QObject::tr("Mean and 95 % interval over %1 seeds.").arg(kRepeats),
                  QObject::tr("Steps"), QObject::tr("Probability of its pick"));
  }

 private:
  Bellman bellmanOf(int side) const {
    return {mdp_, side == 0 ? Ambiguity{} : lab_.ambiguity, lab_.gamma};
  }

  Solution solve(int side) const {
    return lab_.horizon > 0
               ? solveFiniteHorizon(bellmanOf(side), lab_.horizon, accuracy_.stop)
               : solveInfiniteHorizon(bellmanOf(side), Solution::start(mdp_), accuracy_);
  }

  ExperimentResult finish(const QString& title, const QString& caption, const QString& x,
                          const QString& y) {
    chart_->title = title;
    chart_->caption = caption;
    chart_->xTitle = chart_->xColumn = x;
    chart_->yTitle = y;
    return {chart_};
  }

  const LabSettings& lab_;
  Problem problem_;
  const Mdp& mdp_;
  uint32_t seed_;
  Accuracy accuracy_;
  std::shared_ptr<LineChart> chart_ = std::make_shared<LineChart>();
};

}  // namespace

std::vector<Option> options(Experiment /*tag*/) {
  return {{"price", "Price of robustness"},
          {"convergence", "Value iteration"},
          {"data", "From data"},
          {"model-free", "Model-free learning"},
          {"actor-critic", "Actor-critics"}};
}

ExperimentResult runExperiment(Experiment experiment, const LabSettings& lab, uint32_t seed,
                               const std::stop_token& stop) {
  Experiments experiments(lab, seed, stop);
  if (experiment == Experiment::Price) return experiments.price();
  if (experiment == Experiment::Convergence) return experiments.convergence();
  if (experiment == Experiment::ActorCritic) return experiments.actorCritic();
  if (lab.horizon > 0)
    return {nullptr,
            QObject::tr("This experiment is for an infinite horizon. Set the horizon to 0.")};
  return experiment == Experiment::FromData ? experiments.fromData() : experiments.modelFree();
}

}  // namespace ballast
