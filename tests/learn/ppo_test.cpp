#include "core/learn/ppo.h"

#include "core/base/parallel.h"
#include "core/learn/advantage.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

PpoSettings brief() { return {.iterations = 3, .steps = 960, .minibatch = 250, .passes = 2}; }

std::vector<float> weightsOf(const Training& training) {
  return {training.policy.network.parameters().begin(), training.policy.network.parameters().end()};
}

Uncertainty spreadOf(double spread) {
  return {{"mass", {.spread = spread}}, {"length", {.spread = spread}}};
}

}  // namespace

class PpoTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void advantagesMatchAHandCalculation() {
    // gamma = 0.9 and lambda = 0.5, with a reward of 1 at each step. Two episodes run side by side.
    // The first falls at its second step. The second meets its time limit there, in a state
    // worth 8.
    const std::vector<RobustRollout::Step> steps = {
        {.value = 5, .backup = 1 + 0.9 * 4},
        {.value = 6, .backup = 1 + 0.9 * 7},
        {.value = 4, .backup = 1, .ended = true},
        {.value = 7, .backup = 1 + 0.9 * 8, .ended = true},
        {.value = 2, .backup = 1 + 0.9 * 100},
        {.value = 3, .backup = 1 + 0.9 * 100}};
    const std::vector<double> expected = {-0.4 + 0.45 * -3, 1.3 + 0.45 * 1.2, -3, 1.2, 89, 88};
    const std::vector<double> advantages = advantagesOf(steps, 2, 0.9, 0.5);
    for (size_t i = 0; i < expected.size(); ++i) VERIFY_NEAR(advantages[i], expected[i], 1e-12);
  }

  void withNoSpreadEveryVariantIsPlainPpo_data() {
    QTest::addColumn<QString>("name");
    for (const std::string& name : allTaskNames())
      QTest::newRow(name.c_str()) << QString::fromStdString(name);
  }
  void withNoSpreadEveryVariantIsPlainPpo() {
    QFETCH(QString, name);
    TaskSettings settings = settingsFor(name.toStdString());
    settings.trainingNoise = {0.01, 0.05};
    settings.pushForce = 0.5;
    const Task task(settings);
    const std::vector<float> plain = weightsOf(trainPpo(task, brief(), {}, {}));
    for (size_t kind = 1; kind < options(Robustness()).size(); ++kind) {
      RobustnessSettings robustness = {
          .kind = static_cast<Robustness>(kind), .models = 4, .uncertainty = spreadOf(0)};
      QCOMPARE(weightsOf(trainPpo(task, brief(), robustness, {})), plain);
      robustness.uncertainty = spreadOf(0.3);
      const std::vector<float> robust = weightsOf(trainPpo(task, brief(), robustness, {}));
      QVERIFY(robust != plain &&
              std::ranges::all_of(robust, [](float w) { return std::isfinite(w); }));
    }
  }

  void theSeedAloneDecidesATraining() {
    const Task task(defaultTaskSettings("cartpole"));
    const std::vector<float> first = weightsOf(trainPpo(task, brief(), {}, {.seed = 4}));
    int seen = 0;
    QCOMPARE(weightsOf(trainPpo(task, brief(), {},
                                {.seed = 4, .onIteration = [&](const Training&) { ++seen; }})),
             first);
    QCOMPARE(seen, 4);
    QVERIFY(weightsOf(trainPpo(task, brief(), {}, {.seed = 5})) != first);
  }

  void aSecondThreadChangesNoBit() {
    const Task task(settingsFor("pendulum"));
    const PpoSettings settings = {.iterations = 3};  // passes long enough for a thread to join in
    std::vector<float> alone;
    std::vector<float> shared;
    withThreads(1, [&] { alone = weightsOf(trainPpo(task, settings, {}, {})); });
    withThreads(2, [&] { shared = weightsOf(trainPpo(task, settings, {}, {})); });
    QCOMPARE(shared, alone);
  }

  void anyStepCountIsCollectedExactly() {
    const Task task(defaultTaskSettings("cartpole"));
    for (const int steps : {2, 101, 2048}) {
      const Training training =
          trainPpo(task, {.iterations = 2, .steps = steps, .passes = 1}, {}, {});
      QCOMPARE(training.curve.back().steps, 2 * steps);
      QVERIFY(std::isfinite(weightsOf(training).front()));
    }
  }

  void theKlTargetHoldsTheActorBack() {
    const Task task(defaultTaskSettings("cartpole"));
    const auto lastLayerSize = [&](double targetKl) {
      const Training training = trainPpo(task, {.iterations = 1, .targetKl = targetKl}, {}, {});
      double size = 0;
      const Mlp& network = training.policy.network;
      for (const float weight : network.parameters().subspan(network.layers().back().weights))
        size += std::abs(weight);
      return size;
    };
    QVERIFY(lastLayerSize(1e-5) < lastLayerSize(0) / 2);
  }

  void aStopRequestEndsTheTraining() {
    std::stop_source stop;
    const TrainingOptions stopAtOnce = {
        .stop = stop.get_token(), .onIteration = [&](const Training&) { stop.request_stop(); }};
    QVERIFY_THROWS_EXCEPTION(Cancelled,
                             trainPpo(Task(defaultTaskSettings("cartpole")), {}, {}, stopAtOnce));
  }
};

QTEST_APPLESS_MAIN(PpoTest)
#include "ppo_test.moc"
