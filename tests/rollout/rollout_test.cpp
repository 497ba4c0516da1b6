#include "core/physics/kinematics.h"
#include "core/rollout/policy.h"
#include "core/rollout/robust_rollout.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

EpisodeStart startOn(const Mechanism& model, int episode, Noise noise = {}) {
  return {&model, noise, Random(1, Purpose::EvaluationStart, 0, episode),
          Random(1, Purpose::EvaluationNoise, 0, episode)};
}

template <class Number>
Rows<Number> sameAction(int count, const std::vector<Number>& action) {
  Rows<Number> actions(count, static_cast<int>(action.size()));
  for (int row = 0; row < count; ++row) actions.setRow(row, action);
  return actions;
}

/// The textbook cart-pole's next spin, after a push of 10 N to the right.
double nextSpin(std::span<const float> seen, double halfLength) {
  const double angle = seen[2];
  const double spin = seen[3];
  const double pull = (10 + 0.1 * halfLength * spin * spin * std::sin(angle)) / 1.1;
  return spin + 0.02 * (9.8 * std::sin(angle) - std::cos(angle) * pull) /
                    (halfLength * (4.0 / 3 - 0.1 * std::cos(angle) * std::cos(angle) / 1.1));
}

/// V = 100 + spin, which is easy to follow by hand.
void valueBySpin(const Rows<float>& observations, std::vector<double>& values) {
  values.resize(observations.count());
  for (int row = 0; row < observations.count(); ++row)
    values[row] = 100.0 + observations[row].back();
}

Uncertainty threeLengths() {
  return {{"pole_half_length", {.kind = Distribution::Kind::Values, .values = {0.25, 1, 2}}}};
}

}  // namespace

class RolloutTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void observationNoiseHasItsSigmaAndNoCorrelation() {
    const Task task(defaultTaskSettings("cartpole"));
    const Mechanism model = task.nominalModel(Engine::Ode);
    Episodes episodes(task, Engine::Ode);
    const int count = 20'000;
    for (int i = 0; i < count; ++i) episodes.add(startOn(model, i, {.observation = 0.3}));
    // Four dimensions, at two steps.
    Rows<double> errors(count, 8);
    for (int step = 0; step < 2; ++step) {
      for (int row = 0; row < count; ++row) {
        for (int i = 0; i < 4; ++i) {
          errors[row][4 * step + i] =
              episodes.observations()[row][i] - episodes.state(row)[task.spec().stateOrder[i]];
        }
      }
      episodes.command(sameAction<float>(count, {1}));
      episodes.advance();
    }
    for (int i = 0; i < 8; ++i) {
      for (int j = 0; j < 8; ++j) {
        double covariance = 0;
        for (int row = 0; row < count; ++row) covariance += errors[row][i] * errors[row][j] / count;
        VERIFY_NEAR(covariance / 0.09, i == j ? 1 : 0, 0.04);
      }
    }
  }

  void actionNoiseReachesTheMotor() {
    for (const Actions actions : {Actions::Discrete, Actions::Continuous}) {
      TaskSettings settings = defaultTaskSettings("cartpole");
      settings.actions = actions;
      const Task task(settings);
      const Mechanism model = task.nominalModel(Engine::Ode);
      Episodes episodes(task, Engine::Ode);
      const int count = 10'000;
      for (int i = 0; i < count; ++i) {
        episodes.add(startOn(model, i, {.action = 0.2}));
        episodes.setState(i, std::vector<double>(4));
      }
      episodes.command(sameAction<float>(count, {1}));
      episodes.advance();
      double mean = 0;
      double meanSquare = 0;
      for (int row = 0; row < count; ++row) {
        const double error = episodes.state(row)[2] / (0.02 * 10 / 1.025) - 1;  // of the command
        mean += error / count;
        meanSquare += error * error / count;
      }
      // A continuous action is clipped at 1, which leaves half of a Gaussian.
      const bool discrete = actions == Actions::Discrete;
      VERIFY_NEAR(mean, discrete ? 0 : -0.2 * 0.3989, 0.006);
      VERIFY_NEAR(meanSquare, discrete ? 0.04 : 0.02, 0.002);
    }
  }

  void everyBranchSeesTheSameChance() {
    TaskSettings settings = defaultTaskSettings("hopper");
    settings.pushForce = 200;
    settings.pushRate = 60;
    const Task task(settings);
    const std::vector<Mechanism> twins(3, task.nominalModel(Engine::Ode));
    Episodes episodes(task, Engine::Ode);
    for (int i = 0; i < 5; ++i) episodes.add(startOn(twins[0], i, {0.1, 0.3}));
    Branches branches;
    for (int step = 0; step < 30; ++step) {
      episodes.command(sameAction<float>(5, {0.1F, 0, -0.2F}));
      episodes.branch(twins, branches);
      episodes.advance();
      for (int i = 0; i < 15; ++i)
        QVERIFY(std::ranges::equal(branches.observations[i], episodes.observations()[i % 5]));
    }
  }

  void pushesComeAtTheirRate() {
    TaskSettings settings = defaultTaskSettings("cartpole");
    settings.actions = Actions::Continuous;
    settings.pushForce = 1;
    settings.pushRate = 10;
    const Task task(settings);
    const Mechanism model = task.nominalModel(Engine::Ode);
    Episodes episodes(task, Engine::Ode);
    const int count = 10'000;
    for (int i = 0; i < count; ++i) {
      episodes.add(startOn(model, i));
      episodes.setState(i, std::vector<double>(4));
    }
    episodes.command(sameAction<float>(count, {0}));
    episodes.advance();
    double pushed = 0;
    for (int row = 0; row < count; ++row) pushed += episodes.state(row)[3] != 0 ? 1 : 0;
    VERIFY_NEAR(pushed / count, 10 * 0.02, 0.015);
  }

  void theGapDelaysAndLagsACommand() {
    TaskSettings settings = defaultTaskSettings("cartpole");
    const auto response = [&](RealityGap gap) {
      settings.gap = gap;
      const Task task(settings);
      const Actuator actuator(task, Engine::Bullet);
      std::vector<double> state(4 + actuator.memory());
      std::vector<double> commands(4);
      for (double& command : commands) actuator.command(std::array{1.0}, state, {&command, 1});
      return commands;
    };
    QCOMPARE(response(kNoGap), (std::vector{1.0, 1.0, 1.0, 1.0}));
    QCOMPARE(response({0, 0, 0, 0.03}), (std::vector{0.0, 0.5, 1.0, 1.0}));
    // The means of 1 - exp(-t / 0.02) over the first two steps.
    VERIFY_NEAR(response({0, 0, 0.02, 0})[0], std::exp(-1), 1e-12);
    VERIFY_NEAR(response({0, 0, 0.02, 0})[1], 1 - std::exp(-1) + std::exp(-2), 1e-12);
  }

  void positionControlBringsTheArmToAnyPoint() {
    TaskSettings settings = defaultTaskSettings("reacher");
    settings.actions = Actions::Position;
    const Task task(settings);
    Random random(2, {});
    for (const Engine engine : {Engine::Ode, Engine::Bullet}) {
      const Mechanism model = task.nominalModel(engine);
      for (int trial = 0; trial < 30; ++trial) {
        const Vec2 point = trial == 0 ? Vec2{} : Vec2{random.uniform(-1, 1), random.uniform(-1, 1)};
        Episodes episode(task, engine);
        episode.add(startOn(model, trial));
        while (!episode.finished(0)) {
          episode.command(sameAction<double>(1, {point.x, point.y}));
          episode.advance();
        }
        const Vec2 nearestInReach = point * (1 / std::max(1.0, point.length()));
        VERIFY_NEAR((tipOf(model, episode.state(0)) - nearestInReach).length(), 0, 0.01);
      }
    }
  }

  void positionControlWorksOnOtherTasks() {
    TaskSettings settings = defaultTaskSettings("pendulum");
    settings.actions = Actions::Position;
    settings.pid = {2, 1, 0.8};
    settings.parameters = {{"mass", 0.2}};
    const Task task(settings);
    const Mechanism model = task.nominalModel(Engine::Ode);
    Episodes episode(task, Engine::Ode);
    episode.add(startOn(model, 0));
    for (int step = 0; step < 600; ++step) {
      episode.command(sameAction<double>(1, {0.5}));
      episode.advance();
    }
    // Level, against gravity, which only the integral can hold without an error.
    VERIFY_NEAR(wrapAngle(episode.state(0)[0]), 1.5708, 1e-3);
  }

  void eachKindOfRobustnessBacksUpWhatItShould_data() {
    QTest::addColumn<Robustness>("kind");
    QTest::addColumn<QList<double>>("weights");  // on the lengths 0.5 (nominal), 0.25, 1 and 2
    QTest::addColumn<double>("followed");
    // Pushed to the right, the shortest pole spins fastest to the left, and has the least value.
    QTest::newRow("nominal") << Robustness::Nominal << QList{1.0, 0.0, 0.0, 0.0} << 0.5;
    QTest::newRow("robust") << Robustness::Robust << QList{0.4, 0.6, 0.0, 0.0} << 0.5;
    QTest::newRow("worst-case") << Robustness::WorstCase << QList{0.0, 1.0, 0.0, 0.0} << 0.25;
    QTest::newRow("soft-robust") << Robustness::SoftRobust << QList{0.4, 0.2, 0.2, 0.2} << 0.5;
    QTest::newRow("cvar") << Robustness::Cvar << QList{0.4, 0.4, 0.2, 0.0} << 0.5;
  }
  void eachKindOfRobustnessBacksUpWhatItShould() {
    QFETCH(Robustness, kind);
    QFETCH(QList<double>, weights);
    QFETCH(double, followed);
    const Task task(defaultTaskSettings("cartpole"));
    RobustRollout rollout(task, {.kind = kind, .worstShare = 0.5, .uncertainty = threeLengths()},
                          {.episodes = 3, .gamma = 0.9, .pessimism = 0.6}, valueBySpin);
    rollout.revalue();
    const Rows<float> before = rollout.observations();
    const auto steps = rollout.step(sameAction<float>(3, {1}));
    for (int row = 0; row < 3; ++row) {
      double expected = 0;
      for (int k = 0; k < 4; ++k) {
        expected += weights[k] *
                    (1 + 0.9 * (100 + nextSpin(before[row], std::array{0.5, 0.25, 1.0, 2.0}[k])));
      }
      VERIFY_NEAR(steps[row].value, 100 + before[row][3], 1e-5);
      VERIFY_NEAR(steps[row].backup, expected, 1e-5);
      VERIFY_NEAR(rollout.observations()[row][3], nextSpin(before[row], followed), 1e-6);
    }
  }

  void randomisationRedrawsEachStepOrEachEpisode() {
    const Task task(defaultTaskSettings("cartpole"));
    for (const Robustness kind : {Robustness::Randomized, Robustness::RobustRandomized}) {
      for (const Redraw redraw : {Redraw::Step, Redraw::Episode}) {
        RobustRollout rollout(task, {.kind = kind, .redraw = redraw, .uncertainty = threeLengths()},
                              {}, valueBySpin);
        rollout.revalue();
        std::map<double, int> uses;
        int changes = 0;
        double last = 0;
        for (int episodes = 0; episodes < 10'000;) {
          const Rows<float> before = rollout.observations();
          if (rollout.step(sameAction<float>(1, {1}))[0].ended) {
            ++episodes;
            last = 0;
            continue;
          }
          // However many resets have passed, each step is exactly one of the three poles.
          double length = 0;
          for (const double tried : {0.25, 1.0, 2.0}) {
            if (std::abs(nextSpin(before[0], tried) - rollout.observations()[0][3]) < 1e-5)
              length = tried;
          }
          ++uses[length];
          changes += last != 0 && length != last ? 1 : 0;
          last = length;
        }
        QVERIFY(uses.size() == 3 && !uses.contains(0));
        QCOMPARE(changes > 0, redraw == Redraw::Step);
      }
    }
  }

  void terminationIsTestedForEachModel() {
    TaskSettings settings = defaultTaskSettings("acrobot");
    const Task task(settings);
    const std::vector<Mechanism> models = {
        task.nominalModel(Engine::Ode),
        task.model(valuesWith(task, {{"gravity", 100}}), Engine::Ode)};
    Episodes episode(task, Engine::Ode);
    episode.add(startOn(models[0], 0));
    episode.setState(0, std::vector{2.3, 0.0, 0.0, 0.0});  // just above the line, and falling
    episode.command(sameAction<float>(1, {0}));
    Branches branches;
    episode.branch(models, branches);
    QVERIFY(branches.outcomes[0].terminated && branches.outcomes[0].reward == 0);
    QVERIFY(!branches.outcomes[1].terminated && branches.outcomes[1].reward == -1);
  }

  void aTimeLimitKeepsItsValueAndAFallDoesNot() {
    const auto lastStep = [](const std::string& name, int& count) {
      const Task task(defaultTaskSettings(name));
      RobustRollout rollout(task, {}, {.gamma = 0.9},
                            [](const Rows<float>& seen, std::vector<double>& values) {
                              values.assign(seen.count(), 1000);
                            });
      rollout.revalue();
      for (count = 1;; ++count) {
        const RobustRollout::Step step = rollout.step(sameAction<float>(1, {0}))[0];
        if (step.ended) return step;
      }
    };
    int count = 0;
    QCOMPARE(lastStep("cartpole", count).backup, 1.0);
    QVERIFY(count < 200);
    QCOMPARE(lastStep("acrobot", count).backup, -1 + 0.9 * 1000);
    QCOMPARE(count, 500);
  }

  void acrobotCanBalanceInsteadOfEnding() {
    TaskSettings settings = defaultTaskSettings("acrobot");
    settings.balance = true;
    const Task task(settings);
    const Mechanism model = task.nominalModel(Engine::Ode);
    for (const auto& [angle, reward] : {std::pair(3.1, 1.0), std::pair(0.1, -1.0)}) {
      const std::vector state = {angle, 0.0, 0.0, 0.0};
      const Outcome outcome = task.rules().judge(model, {state, {}, state});
      QVERIFY(outcome.reward == reward && !outcome.terminated);
    }
  }
};

QTEST_APPLESS_MAIN(RolloutTest)
#include "rollout_test.moc"
