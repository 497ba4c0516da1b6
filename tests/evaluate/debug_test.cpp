// Replays, branches and breaking points.
#include "core/evaluate/breaking_points.h"
#include "core/evaluate/recording.h"
#include "core/learn/warm_start.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

/// Balances CartPole, and gives that up to keep the cart on the track. So it holds an ordinary
/// pole, drops a long one, and outlasts one so long that it has no time to fall.
struct Controller final : Policy {
  void act(const Rows<float>& seen, std::span<Random> /*streams*/,
           Rows<float>& actions) const override {
    actions.resize(seen.count(), 1);
    for (int row = 0; row < seen.count(); ++row) {
      const std::span<const float> s = seen[row];
      const float drift = s[0] + 0.5F * s[1];
      actions[row][0] =
          (std::abs(drift) > 1.5F ? -drift : 0.1F * s[0] + 0.3F * s[1] + 10 * s[2] + 2 * s[3]) > 0
              ? 1
              : 0;
    }
  }
};

MlpPolicy anyNetwork(const Task& task, Activation activation = Activation::Tanh) {
  Random random(1, Purpose::Weights);
  return MlpPolicy::forTask(
      task, randomNetwork(static_cast<int>(task.spec().observations.size()), {24, 24},
                          task.actionSpace().size, activation, 1, random));
}

Script cartPoleScript() {
  const auto task = std::make_shared<Task>(defaultTaskSettings("cartpole"));
  return {task, std::make_shared<Controller>(), Engine::Ode, {task->nominalValues()}};
}

}  // namespace

class DebugTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aReplayIsTheScoredEpisode_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<Engine>("engine");
    for (const std::string& name : allTaskNames()) {
      for (const Engine engine : {Engine::Ode, Engine::Bullet}) {
        QTest::addRow("%s on %s", name.c_str(), optionOf(engine).name.c_str())
            << QString::fromStdString(name) << engine;
      }
    }
  }
  void aReplayIsTheScoredEpisode() {
    QFETCH(QString, name);
    QFETCH(Engine, engine);
    TaskSettings settings = settingsFor(name.toStdString());
    settings.pushForce = 1;
    const auto task = std::make_shared<Task>(settings);
    const Sweep sweep = {.engine = engine,
                         .episodes = 11,
                         .x = {"all_masses", {0.7, 3}},
                         .y = Axis{"observation_noise", {0.05}},
                         .firstEpisode = 40};
    for (const auto& policy : std::initializer_list<std::shared_ptr<const Policy>>{
             std::make_shared<MlpPolicy>(anyNetwork(*task)),
             std::make_shared<RandomPolicy>(task->actionSpace())}) {
      const CellScore cell = runSweep(*task, *policy, sweep, {.seed = 7})[1];
      const Condition condition = conditionOf(*task, sweep, 1);
      const std::vector<ScoredEpisode> listed =
          episodesIn(*task, *policy, sweep, condition, {.seed = 7});
      QVERIFY(listed[0].number == cell.worstEpisode && listed[0].score == cell.worst);
      std::map<int, double> scores;
      for (const ScoredEpisode& episode : listed) {
        const Recording replay({task, policy, engine, condition, 7, episode.number});
        QVERIFY(replay.score() == episode.score && replay.steps() == episode.steps &&
                replay.ending() == episode.ending);
        scores[episode.number] = replay.score();
      }
      double sum = 0;
      for (const auto& entry : scores) sum += entry.second;
      QVERIFY(sum / sweep.episodes == cell.mean);
    }
  }

  void aBranchSharesThePast() {
    Script script = cartPoleScript();
    const Recording original(script);
    QCOMPARE(original.ending(), "time was up");
    script.changes = {{50, valuesWith(*script.task, {{"motor_strength", 0}})}};
    const Recording branch(script);
    QCOMPARE(branch.frames()[50].state, original.frames()[50].state);
    QVERIFY(branch.frames()[51].state != original.frames()[51].state);
    QCOMPARE(branch.ending(), "the pole's angle passed 15°");
    QCOMPARE(branch.valuesAt(49), script.condition.values);
  }

  void aShoveAddsItsImpulse() {
    Script script = cartPoleScript();
    const Recording original(script);
    script.shoves = {{.step = 10, .link = 0, .force = {5, 0}}};
    const Recording shoved(script);
    const auto momentum = [](const Recording& recording) {
      const std::vector<double>& state = recording.frames()[11].state;
      return 1.1 * state[2] + 0.1 * 0.5 * state[3] * std::cos(state[1]);
    };
    VERIFY_NEAR(momentum(shoved) - momentum(original), 5 * 0.02, 1e-5);
  }

  void natureTakesTheWorstRayOfTheFan() {
    const Script script = cartPoleScript();
    const Recording recording(script);
    // V is the pole's scaled spin.
    const Training training = {
        .policy = anyNetwork(*script.task),
        .critic = Mlp(std::vector<DenseLayer>{{{0, 0, 0, 1}, {0}}, {{1}, {0}}})};
    const RobustnessSettings robust = {
        .kind = Robustness::Robust,
        .uncertainty = {
            {"length", {.kind = Distribution::Kind::Values, .values = {0.25, 0.5, 1}}}}};
    const std::vector<FanRay> fan = fanAt(recording, 20, robust, &training, 0.9);
    QCOMPARE(fan.at(1).state, recording.frames()[21].state);
    for (const FanRay& ray : fan)
      VERIFY_NEAR(ray.oneStepReturn.value_or(0), 1 + 0.9 * 2 * ray.state[3], 1e-6);
    QCOMPARE(
        std::ranges::min_element(fan, {}, [](const FanRay& ray) { return ray.state[3]; })->share,
        1.0);
  }

  void breakingPointsAgreeWithADenseSweep() {
    const Task task(defaultTaskSettings("cartpole"));
    const Controller policy;
    const BreakingSettings settings;
    const BreakingPoints found = findBreakingPoints(task, policy, settings, {});
    int breaks = 0;
    int covered = 0;
    double nearestAlone = settings.reach;
    for (const BreakingPoint& point : found.points) {
      const Parameter& parameter = task.parameters()[point.parameter];
      if (parameter.nominal == 0) continue;
      // Other episodes, and steps of 5 % from the nominal value out.
      Sweep dense = {.episodes = 100, .x = {parameter.name}};
      const int count = static_cast<int>(std::abs(std::log(point.end / parameter.nominal)) / 0.05);
      for (int i = 1; i <= count; ++i)
        dense.x.points.push_back(parameter.nominal * std::exp((point.upward ? 0.05 : -0.05) * i));
      const Scores scores = runSweep(task, policy, dense, {});
      const auto first =
          std::ranges::find_if(scores, [](const CellScore& cell) { return cell.successes < 80; });
      QVERIFY2((first != scores.end()) == point.value.has_value(), parameter.name.c_str());
      if (!point.value) continue;
      const double expected = dense.x.points[first - scores.begin()];
      QVERIFY2(std::abs(std::log(*point.value / expected)) < 0.2,
               qPrintable(QString("%1: %2, not %3")
                              .arg(parameter.name.c_str())
                              .arg(*point.value)
                              .arg(expected)));
      ++breaks;
      covered +=
          Range{point.interval.low / 1.05, point.interval.high * 1.05}.contains(expected) ? 1 : 0;
      if (!parameter.name.starts_with("all_"))
        nearestAlone =
            std::min(nearestAlone, std::exp(std::abs(std::log(*point.value / parameter.nominal))));
      // Bisection would have found this far end whole, and reported no break.
      if (parameter.name == "pole_half_length" && point.upward)
        QVERIFY(point.recovers && scores.back().successes == 100);
    }
    QVERIFY(breaks >= 6 && covered >= breaks - 1);

    const NearestFailure nearest = found.nearest.value_or(NearestFailure{});
    QVERIFY(nearest.factor > 1 && nearest.factor < 0.95 * nearestAlone);
    QVERIFY(successRates(task, policy, {.episodes = 400}, {nearest.values}, {.seed = 2})[0] < 0.9);
  }

  void aPolicyThatFailsNominallyHasNoBreakingPoints() {
    const Task task(defaultTaskSettings("cartpole"));
    const BreakingPoints found = findBreakingPoints(task, RandomPolicy(task.actionSpace()), {}, {});
    QVERIFY(found.nominalSuccess == 0 && found.points.empty() && !found.nearest);
  }

  void frictionAboveTheMotorsForceHoldsTheCart() {
    Script script = cartPoleScript();
    script.condition.values = valuesWith(*script.task, {{"cart_friction", 11}});
    const Recording recording(script);
    for (const Recording::Frame& frame : std::span(recording.frames()).subspan(1))
      QVERIFY(std::abs(frame.state[2]) <= 0.05);
  }

  void aWarmStartActsAsBefore() {
    for (const char* name : {"cartpole", "hopper"}) {
      const Task task(defaultTaskSettings(name));
      MlpPolicy policy = anyNetwork(task, Activation::Relu);
      policy.scaling.centre[1] = 0.3F;
      policy.scaling.factor[2] = 0.5F;
      const MlpPolicy started = warmStart(task, {}, policy, 1).policy;
      Random random(2, {});
      Rows<float> observations(50, policy.network.sizes().front());
      for (float& value : observations.all()) value = static_cast<float>(0.2 * random.normal());
      Rows<float> before;
      Rows<float> after;
      policy.act(observations, {}, before);
      started.act(observations, {}, after);
      QVERIFY(started.scaling.factor == Scaling::forTask(task).factor);
      for (size_t i = 0; i < before.all().size(); ++i)
        VERIFY_NEAR(after.all()[i], before.all()[i], 1e-5);
    }
  }
};

QTEST_APPLESS_MAIN(DebugTest)
#include "debug_test.moc"
