// Each task is learned on default settings. The defaults were tuned on seeds from 100 up; these
// tests use the first seeds, as a project does.
#include "core/base/parallel.h"
#include "core/evaluate/statistics.h"
#include "core/evaluate/sweep.h"
#include "core/learn/learner.h"
#include "core/physics/kinematics.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

using Measure = std::function<double(const Policy&, uint32_t seed)>;

std::vector<MlpPolicy> trained(const Task& task, int seeds, const RobustnessSettings& robustness,
                               const LearnerSettings& settings) {
  std::vector<std::optional<MlpPolicy>> trainings(seeds);
  parallelFor(seeds, [&](int i) {
    trainings[i] = train(task, settings, robustness, {.seed = 1U + i}).policy;
  });
  std::vector<MlpPolicy> policies;
  policies.reserve(seeds);
  for (auto& one : trainings) policies.push_back(std::move(one.value()));
  return policies;
}

std::vector<MlpPolicy> trained(const Task& task, int seeds,
                               const RobustnessSettings& robustness = {},
                               Learner learner = Learner::Ppo) {
  return trained(task, seeds, robustness, LearnerSettings::forTask(task, learner));
}

double meanOver(const std::vector<MlpPolicy>& policies, const char* what, const Measure& measure) {
  std::vector<double> values;
  values.reserve(policies.size());
  for (const MlpPolicy& policy : policies) values.push_back(measure(policy, 1 + values.size()));
  const Estimate estimate = estimateOf(values);
  qInfo("%s: %.3f (sd %.3f over %d seeds)", what, estimate.mean, estimate.deviation.value_or(0),
        estimate.seeds);
  return estimate.mean;
}

Measure scoreOn(const Task& task, const Sweep& sweep) {
  return [&task, sweep](const Policy& policy, uint32_t seed) {
    return gridMean(runSweep(task, policy, sweep, {.seed = seed}));
  };
}

Measure nominalScore(const Task& task) {
  return scoreOn(task, {.episodes = 500, .x = {"all_masses", {1}}});
}

/// The share of nominal episodes that `succeeds` accepts. It sees each episode after every step.
Measure successRate(const Task& task,
                    const std::function<bool(const Mechanism&,
                                             const std::vector<std::vector<double>>&)>& succeeds) {
  return [&task, succeeds](const Policy& policy, uint32_t seed) {
    const int count = 100;
    const TestWorld world(task, {task.nominalValues()}, Engine::Ode);
    Episodes episodes(task, Engine::Ode);
    for (int i = 0; i < count; ++i) episodes.add(world.start(seed, i, i));
    std::vector<std::vector<std::vector<double>>> paths(count);
    for (Rows<float> actions; episodes.count() > 0; episodes.dropFinished()) {
      policy.act(episodes.observations(), episodes.streams(), actions);
      episodes.command(actions);
      episodes.advance();
      for (int row = 0; row < episodes.count(); ++row) {
        paths[episodes.id(row)].emplace_back(episodes.state(row).begin(),
                                             episodes.state(row).end());
      }
    }
    return static_cast<double>(std::ranges::count_if(
               paths, [&](const auto& path) { return succeeds(world.model(), path); })) /
           count;
  };
}

/// A whole episode of going forward, with many take-offs and much of the time in the air, and
/// never deep in the ground.
bool hops(const Mechanism& model, const std::vector<std::vector<double>>& path) {
  int inAir = 0;
  int takeOffs = 0;
  double before = 0;
  for (const std::vector<double>& state : path) {
    const double clearance = groundClearance(model, state);
    if (clearance < -0.005) return false;
    inAir += clearance > 0.02 ? 1 : 0;
    takeOffs += clearance > 0.02 && before <= 0.02 ? 1 : 0;
    before = clearance;
  }
  return path.size() == 1000 && path.back()[0] > 12 && takeOffs >= 8 && inAir > 300;
}

}  // namespace

class DefaultsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cartPole_data() {
    QTest::addColumn<Robustness>("kind");
    QTest::newRow("PPO") << Robustness::Nominal;
    QTest::newRow("PPO-DR") << Robustness::Randomized;
    QTest::newRow("PPO-RMDP") << Robustness::Robust;
  }
  void cartPole() {
    QFETCH(Robustness, kind);
    const Task task(defaultTaskSettings("cartpole"));
    const auto policies = trained(
        task, 5,
        {.kind = kind, .uncertainty = {{"mass", {.spread = 0.2}}, {"length", {.spread = 0.2}}}});
    QVERIFY(meanOver(policies, "nominal", nominalScore(task)) >= 198);
    QVERIFY(meanOver(policies, "grid", scoreOn(task, systemSweep(task, ""))) >= 150);
    // The thesis's dip at 2 kg came from quantities that were not derived again.
    QVERIFY(meanOver(policies, "at 2 kg", scoreOn(task, {.x = {"pole_mass", {1.467, 2}}})) >= 198);
  }

  void wideRandomisationCoversMostOfTheGrid() {
    const Task task(defaultTaskSettings("cartpole"));
    const auto between = [](double low, double high) {
      return Distribution{
          .kind = Distribution::Kind::LogUniform, .absolute = true, .low = low, .high = high};
    };
    const RobustnessSettings wide = {
        .kind = Robustness::Randomized,
        .redraw = Redraw::Episode,
        .uncertainty = {{"mass", between(0.01, 20)}, {"length", between(0.05, 20)}}};
    LearnerSettings settings = LearnerSettings::forTask(task);
    settings.ppo.gamma = 0.99;
    QVERIFY(meanOver(trained(task, 6, wide, settings), "grid",
                     scoreOn(task, systemSweep(task, ""))) >= 175);
  }

  void returnReachesItsMark_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<Preset>("preset");
    QTest::addColumn<Actions>("actions");
    QTest::addColumn<double>("mark");
    QTest::newRow("continuous CartPole")
        << "cartpole" << Preset::Thesis << Actions::Continuous << 198.0;
    QTest::newRow("Gymnasium's CartPole")
        << "cartpole" << Preset::Gymnasium << Actions::Discrete << 475.0;
    QTest::newRow("Gymnasium's Pendulum")
        << "pendulum" << Preset::Gymnasium << Actions::Continuous << -175.0;
    QTest::newRow("Gymnasium's Acrobot")
        << "acrobot" << Preset::Gymnasium << Actions::Discrete << -85.0;
    QTest::newRow("double cart-pole")
        << "double-cartpole" << Preset::Thesis << Actions::Continuous << 475.0;
  }
  void returnReachesItsMark() {
    QFETCH(QString, name);
    QFETCH(Preset, preset);
    QFETCH(Actions, actions);
    QFETCH(double, mark);
    TaskSettings settings = settingsFor(name.toStdString(), preset);
    settings.actions = actions;
    const Task task(settings);
    QVERIFY(meanOver(trained(task, 4), "return", nominalScore(task)) >= mark);
  }

  void softRobustDqnBalances() {
    const Task task(defaultTaskSettings("cartpole"));
    const RobustnessSettings soft = {.kind = Robustness::SoftRobust,
                                     .uncertainty = {{"mass", {}}, {"length", {}}}};
    QVERIFY(meanOver(trained(task, 4, soft, Learner::Dqn), "return", nominalScore(task)) >= 190);
  }

  void robustLearnersSwingUp_data() {
    QTest::addColumn<Learner>("learner");
    QTest::newRow("DDPG") << Learner::Ddpg;
    QTest::newRow("MPO") << Learner::Mpo;
  }
  void robustLearnersSwingUp() {
    QFETCH(Learner, learner);
    const Task task(defaultTaskSettings("pendulum", Preset::Gymnasium));
    const RobustnessSettings robust = {.kind = Robustness::Robust,
                                       .uncertainty = {{"mass", {}}, {"length", {}}}};
    QVERIFY(meanOver(trained(task, 2, robust, learner), "return", nominalScore(task)) >= -200);
  }

  void reacherEndsOnItsTarget_data() {
    QTest::addColumn<Actions>("actions");
    QTest::addColumn<Learner>("learner");
    QTest::addColumn<int>("seeds");
    QTest::newRow("torque") << Actions::Continuous << Learner::Ppo << 4;
    QTest::newRow("position") << Actions::Position << Learner::Ppo << 4;
    QTest::newRow("DDPG") << Actions::Continuous << Learner::Ddpg << 2;
    QTest::newRow("MPO") << Actions::Continuous << Learner::Mpo << 2;
  }
  void reacherEndsOnItsTarget() {
    QFETCH(Actions, actions);
    QFETCH(Learner, learner);
    QFETCH(int, seeds);
    TaskSettings settings = defaultTaskSettings("reacher");
    settings.actions = actions;
    const Task task(settings);
    const auto onTarget = [](const Mechanism& model, const auto& path) {
      const std::vector<double>& end = path.back();
      return (tipOf(model, end) - Vec2{end[4], end[5]}).length() <= 0.05 * reachOf(model);
    };
    QVERIFY(meanOver(trained(task, seeds, {}, learner), "on target", successRate(task, onTarget)) >=
            0.9);
  }

  void mpoMovesTheHopperForward() {
    const Task task(defaultTaskSettings("hopper"));
    // Standing still for the whole episode earns 1000.
    QVERIFY(meanOver(trained(task, 2, {}, Learner::Mpo), "return", nominalScore(task)) > 2000);
  }

  void hopperHops() {
    const Task task(defaultTaskSettings("hopper"));
    QVERIFY(meanOver(trained(task, 2), "whole episodes of hopping", successRate(task, hops)) >
            0.75);
  }
};

QTEST_APPLESS_MAIN(DefaultsTest)
#include "defaults_test.moc"
