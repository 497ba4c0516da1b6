#include "core/base/parallel.h"
#include "core/evaluate/sweep.h"
#include "core/evaluate/transfer.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

MlpPolicy untrainedPolicy(const Task& task) {
  Mlp network({static_cast<int>(task.spec().observations.size()), 20, task.actionSpace().size});
  Random random(1, Purpose::Weights);
  network.initialize(random, 1);
  return {Scaling::forTask(task), network, task.actionSpace()};
}

}  // namespace

class EvaluateTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aCellIsTheSameAloneReorderedAndOnAnyThreads_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<Engine>("engine");
    QTest::newRow("cartpole") << "cartpole" << Engine::Ode;
    QTest::newRow("hopper") << "hopper" << Engine::Ode;
    QTest::newRow("hopper on Bullet") << "hopper" << Engine::Bullet;
  }
  void aCellIsTheSameAloneReorderedAndOnAnyThreads() {
    QFETCH(QString, name);
    QFETCH(Engine, engine);
    const Task task(settingsFor(name.toStdString()));
    const MlpPolicy policy = untrainedPolicy(task);
    const Sweep sweep = {
        "", engine, 37, {"length", {0.5, 1, 3}}, Axis{"observation_noise", {0, 0.02, 0.1}}};
    Scores whole;
    withThreads(1, [&] { whole = runSweep(task, policy, sweep, {}); });
    withThreads(3, [&] { QCOMPARE(runSweep(task, policy, sweep, {}), whole); });
    const Sweep swapped = {"", engine, 37, *sweep.y, sweep.x};
    const Scores transposed = runSweep(task, policy, swapped, {});
    for (int cell = 0; cell < 9; ++cell) QCOMPARE(transposed[cell % 3 * 3 + cell / 3], whole[cell]);
    const Sweep single = {"", engine, 37, {"length", {3}}, Axis{"observation_noise", {0.02}}};
    QCOMPARE(runSweep(task, policy, single, {}), Scores{whole[5]});
    QVERIFY(runSweep(task, policy, single, {.seed = 2}) != Scores{whole[5]});
  }

  void aCellIsTheMeanOfItsEpisodesPlayedOneByOne() {
    const Task task(defaultTaskSettings("pendulum"));
    const MlpPolicy policy = untrainedPolicy(task);
    const Sweep sweep = {
        .episodes = 300, .x = {"mass", {1.5}, true}, .y = Axis{"action_noise", {0.2}}};
    const TestWorld world(task, {valuesWith(task, {{"mass", 3}}), {.action = 0.2}}, Engine::Ode);
    double sum = 0;
    for (int number = 0; number < sweep.episodes; ++number) {
      Episodes episode(task, Engine::Ode);
      episode.add(world.start(1, number));
      for (Rows<float> action; !episode.finished(0); episode.advance()) {
        policy.act(episode.observations(), episode.streams(), action);
        episode.command(action);
      }
      sum += episode.score(0);
    }
    QVERIFY(runSweep(task, policy, sweep, {})[0].mean == sum / sweep.episodes);
  }

  void randomActionsScoreAsPublished() {
    // A random agent lasts about 22 steps on Gymnasium's CartPole.
    const Task task(defaultTaskSettings("cartpole", Preset::Gymnasium));
    const Sweep nominal = {.episodes = 20'000, .x = {"pole_mass", {0.1}}};
    VERIFY_NEAR(runSweep(task, RandomPolicy(task.actionSpace()), nominal, {})[0].mean, 22.2, 0.5);
  }

  void aBlowUpCountsAsTheFloor() {
    // Such a motor on such a speck outruns any substep, and would fling it over the line at once.
    TaskSettings settings = defaultTaskSettings("acrobot");
    settings.parameters = {{"motor_strength", 1000}};
    const Task task(settings);
    const Sweep corner = {
        .episodes = 20, .x = {"all_masses", {0.001}}, .y = Axis{"all_lengths", {0.01}}};
    QCOMPARE(runSweep(task, RandomPolicy(task.actionSpace()), corner, {}), (Scores{{-500, 20}}));
  }

  void aStepTooLongForTheModelDoesNotEarnAScore() {
    // In Gymnasium's single step, so short an Acrobot would cross the line by numerical error
    // alone. Without a motor, it must just hang there.
    TaskSettings settings = defaultTaskSettings("acrobot", Preset::Gymnasium);
    settings.parameters = {{"motor_strength", 0}};
    const Task task(settings);
    const Sweep sweep = {.episodes = 20, .x = {"all_lengths", {0.01, 0.02, 0.05, 0.1, 0.2}}};
    for (const CellScore& cell : runSweep(task, RandomPolicy(task.actionSpace()), sweep, {})) {
      QCOMPARE(cell.mean, -500.0);
    }
  }

  void estimatesMatchAHandCalculation() {
    const Estimate estimate = estimateOf(std::array{1.0, 2.0, 3.0, 4.0, 10.0});
    QCOMPARE(estimate.mean, 4.0);
    VERIFY_NEAR(estimate.deviation.value(), std::sqrt(12.5), 1e-12);
    VERIFY_NEAR(estimate.interval.value().high, 4 + 2.776445 * std::sqrt(2.5), 1e-5);
    const Estimate single = estimateOf(std::array{3.0});
    QVERIFY(!single.deviation && !single.interval);
  }

  void moreIsAlwaysBetterInARatio() {
    QCOMPARE(transferRatio(200, 150), 0.75);
    QCOMPARE(transferRatio(-8, -10), 0.8);
    QCOMPARE(transferRatio(-10, -8), 1.25);
    QVERIFY(!transferRatio(0, 5) && !transferRatio(5, 0) && !transferRatio(-5, 5));
  }

  void theNormalisedRatioNeedsAClearLead() {
    const Estimate random = {5, 60, 1};
    QCOMPARE(normalizedTransferRatio({5, 160, 4}, random, 120, 70), 0.5);
    QVERIFY(!normalizedTransferRatio({5, 62, 0.1}, random, 120, 70));
    QVERIFY(!normalizedTransferRatio({5, 80, 40}, random, 120, 70));
  }
};

QTEST_APPLESS_MAIN(EvaluateTest)
#include "evaluate_test.moc"
