#include <atomic>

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
    QCOMPARE(runSweep(task, RandomPolicy(task.actionSpace()), corner, {}),
             (Scores{{.mean = -500, .diverged = 20, .successes = 0, .worst = -500}}));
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

  void theOtherStatisticsMatchHandCalculations() {
    QCOMPARE(interquartileMean(std::array{100.0, 3.0, 1.0, 5.0, 4.0, -50.0, 2.0, 6.0}), 3.5);
    QCOMPARE(interquartileMean(std::array{1.0, 2.0, 4.0, 10.0, 99.0}),
             (0.75 * 2 + 4 + 0.75 * 10) / 2.5);
    QCOMPARE(probabilityOfBeating(std::array{1.0, 3.0, 5.0}, std::array{2.0, 3.0}),
             (0 + 1.5 + 2) / 6);
    // Both vary a lot, but the first is ahead on every seed.
    const Estimate lead =
        pairedDifference(std::array{11.0, 52.0, 93.0}, std::array{1.0, 41.0, 81.0});
    QVERIFY(lead.mean == 11 && lead.deviation == 1 && isClear(lead));
    QVERIFY(!isClear(pairedDifference(std::array{1.0, 5.0}, std::array{2.0, 1.0})));
    QVERIFY(!isClear(pairedDifference(std::array{100.0}, std::array{1.0})));
    QCOMPARE(shareAbove({{1, 2, 3, 4}, {0, 5}}, 3).mean, (0.25 + 0.5) / 2);
    // Wilson's interval for 8 of 10, from the tables.
    const Range wilson = shareAbove({{0, 0, 1, 1, 1, 1, 1, 1, 1, 1}}, 0.5).interval.value();
    VERIFY_NEAR(wilson.low, 0.4902, 1e-4);
    VERIFY_NEAR(wilson.high, 0.9433, 1e-4);
    QVERIFY(!bootstrap({{1}, {2, 3}}, interquartileMean).interval);
  }

  void intervalsCoverTheTruth_data() {
    QTest::addColumn<int>("seeds");
    QTest::addColumn<bool>("gaussian");
    for (const int seeds : {5, 50}) {
      QTest::addRow("%d Gaussian seeds", seeds) << seeds << true;
      QTest::addRow("%d uniform seeds", seeds) << seeds << false;
    }
  }
  void intervalsCoverTheTruth() {
    QFETCH(int, seeds);
    QFETCH(bool, gaussian);
    const int trials = seeds == 5 ? 4000 : 1000;
    std::array<std::atomic<int>, 5> covered{};
    parallelFor(trials, [&](int trial) {
      Random random(1, Purpose::Bootstrap, seeds, trial);
      const auto sample = [&](double mean, double sigma) {
        std::vector<double> values(seeds);
        for (double& value : values)
          value = mean + sigma * (gaussian ? random.normal() : random.uniform(-1.7, 1.7));
        return values;
      };
      const auto mean = [](std::span<const double> values) { return estimateOf(values).mean; };
      const std::array<std::pair<Estimate, double>, 5> estimates = {
          {{estimateOf(sample(7, 2)), 7},
           {bootstrap({sample(7, 2)}, interquartileMean), 7},
           {bootstrap({sample(0, 1), sample(3, 0.2), sample(9, 3)}, mean), 4},
           {pairedDifference(sample(7, 2), sample(5, 1)), 2},
           {ratioOfMeans(sample(-80, 8), sample(-100, 5)).value(), 0.8}}};
      for (size_t i = 0; i < estimates.size(); ++i) {
        covered[i] += estimates[i].first.interval.value().contains(estimates[i].second) ? 1 : 0;
      }
    });
    const std::array names = {"mean", "IQM", "stratified mean", "difference", "ratio"};
    for (size_t i = 0; i < names.size(); ++i)
      qInfo("%s: %.1f %%", names[i], 100.0 * covered[i] / trials);
    for (const auto& count : covered) VERIFY_NEAR(1.0 * count / trials, 0.95, 0.03);
  }

  void aLearningCurveIsSummedUpAsByHand() {
    const std::vector<CurvePoint> curve = {{0, 0, 10}, {100, 0, 50}, {200, 0, 30}, {400, 0, 90}};
    const CurveSummary summary = summarize(curve, 40);
    QVERIFY(summary.start == 10 && summary.stepsToThreshold == 100 && summary.asymptote == 90);
    QCOMPARE(summary.meanReturn, (100 * 30 + 100 * 40 + 200 * 60) / 400.0);
    QVERIFY(!summarize(curve, 91).stepsToThreshold);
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
