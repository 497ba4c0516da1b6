// What must hold for every task on every engine.
#include "core/evaluate/sweep.h"
#include "tests/motion.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

State stateOf(const Episodes& episodes, int row = 0) {
  return {episodes.state(row).begin(), episodes.state(row).end()};
}

EpisodeStart startOn(const Mechanism& model, int episode = 0) {
  return {&model,
          {},
          Random(1, Purpose::EvaluationStart, 0, episode),
          Random(1, Purpose::EvaluationNoise, 0, episode)};
}

/// One step under actions that depend only on the step's number. Episodes run on past their end.
void drive(const Task& task, Episodes& episodes, int step) {
  std::vector<Random> streams(episodes.count(), Random(7, Purpose::Exploration, 0, step / 5));
  Rows<float> actions;
  RandomPolicy(task.actionSpace()).act(episodes.observations(), streams, actions);
  episodes.command(actions);
  episodes.advance();
}

State endOf(const Task& task, Engine engine, const Mechanism& model, int steps) {
  Episodes episode(task, engine);
  episode.add(startOn(model));
  for (int step = 0; step < steps; ++step) drive(task, episode, step);
  return stateOf(episode);
}

/// The model with nothing that takes energy away, and a moving state far from limits and ground.
std::pair<Mechanism, State> inFreeMotion(TaskSettings settings, Engine engine, int substeps) {
  settings.gap = kNoGap;
  settings.substeps = substeps;
  Mechanism model = Task(settings).nominalModel(engine);
  model.timeStep = 0.1;
  State state(2 * model.links.size());
  for (int i = 0; i < model.jointCount(); ++i) {
    Joint& joint = model.links[i].joint;
    joint.damping = joint.friction = 0;
    state[i] = joint.limits ? (joint.limits->low + joint.limits->high) / 2 : 0.4;
    state[model.jointCount() + i] = i % 2 == 0 ? 0.7 : -0.5;
  }
  setGroundClearance(model, state, 5);
  return {model, state};
}

}  // namespace

class ConformanceTest : public QObject {
  Q_OBJECT

  TaskSettings settings_;
  Engine engine_ = Engine::Ode;

 private Q_SLOTS:
  void initTestCase_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<bool>("gymnasium");
    QTest::addColumn<bool>("bullet");
    for (const std::string& name : allTaskNames()) {
      for (const bool gymnasium : {false, true}) {
        if (gymnasium && !hasGymnasiumPreset(settingsFor(name).name)) continue;
        for (const bool bullet : {false, true}) {
          QTest::addRow("%s%s on %s", name.c_str(), gymnasium ? " (gymnasium)" : "",
                        bullet ? "Bullet" : "ODE")
              << QString::fromStdString(name) << gymnasium << bullet;
        }
      }
    }
  }

  void init() {
    QFETCH_GLOBAL(QString, name);
    QFETCH_GLOBAL(bool, gymnasium);
    QFETCH_GLOBAL(bool, bullet);
    settings_ = settingsFor(name.toStdString(), gymnasium ? Preset::Gymnasium : Preset::Thesis);
    engine_ = bullet ? Engine::Bullet : Engine::Ode;
  }

  void everyParameterChangesATrajectory() {
    const Task task(settings_);
    const State nominal = endOf(task, engine_, task.nominalModel(engine_), 60);
    for (const Parameter& parameter : task.parameters()) {
      const double value = parameter.nominal == 0 ? 0.01 : 0.7 * parameter.nominal;
      const Mechanism model = task.model(valuesWith(task, {{parameter.name, value}}), engine_);
      QVERIFY2(largestDifference(endOf(task, engine_, model, 60), nominal) > 1e-6,
               parameter.name.c_str());
    }
    VERIFY_CONTAINS(refusalOf([&] { task.parameterIndex("all_mases"); }),
                    "Did you mean \"all_masses\"");
  }

  /// Models change from row to row, and so from lane to lane and inside one Bullet body.
  void anEditedModelEqualsAFreshOne() {
    const Task task(settings_);
    std::vector<Mechanism> models;
    models.reserve(11);
    for (int i = 0; i < 11; ++i) {
      models.push_back(task.model(
          valuesWith(task, {{"all_masses", 0.3 + 0.25 * i}, {"all_lengths", 2 - 0.15 * i}}),
          engine_));
    }
    Episodes together(task, engine_);
    for (const Mechanism& model : models) together.add(startOn(model));
    for (int step = 0; step < 60; ++step) drive(task, together, step);
    for (int i = 0; i < together.count(); ++i)
      QCOMPARE(stateOf(together, i), endOf(task, engine_, models[i], 60));
  }

  void aRestoredStateReplaysBitForBit() {
    for (const Actions actions : {settings_.actions, Actions::Position}) {
      settings_.actions = actions;
      const Task task(settings_);
      const Mechanism model = task.nominalModel(engine_);
      Episodes original(task, engine_);
      original.add(startOn(model));
      int step = 0;
      const auto inAir = [&] {
        return model.groundFriction && groundClearance(model, original.state(0)) > 1e-4;
      };
      for (; step < 20 || inAir(); ++step) drive(task, original, step);
      Episodes restored(task, engine_);
      restored.add(startOn(model, 99));
      restored.setState(0, original.state(0));
      for (const int end = step + 60; step < end; ++step) {
        drive(task, original, step);
        drive(task, restored, step);
      }
      QCOMPARE(stateOf(restored), stateOf(original));
    }
  }

  void energyIsConservedWithoutFriction() {
    const auto drift = [&](int substeps) {
      const auto [model, start] = inFreeMotion(settings_, engine_, substeps);
      const State end = simulate(engine_, model, start, 5);
      return std::abs(totalEnergy(model, end) - totalEnergy(model, start)) /
             std::max(kineticEnergy(model, start), kineticEnergy(model, end));
    };
    VERIFY_NEAR(drift(2000), 0, 1e-3);
    QVERIFY(drift(2000) < std::max(drift(20) / 30, 1e-8));
  }

  void withNoGapTheEnginesConverge() {
    if (engine_ == Engine::Ode) QSKIP("Bullet's row compares the two");
    const auto gap = [&](int substeps) {
      const auto [ode, start] = inFreeMotion(settings_, Engine::Ode, substeps);
      const Mechanism bullet = inFreeMotion(settings_, Engine::Bullet, substeps).first;
      std::vector<double> force;
      for (const Link& link : ode.links)
        force.push_back(link.joint.limits ? 0.05 : 0.1 * link.joint.motor);
      return largestDifference(simulate(Engine::Ode, ode, start, 4, force),
                               simulate(Engine::Bullet, bullet, start, 4, force));
    };
    VERIFY_NEAR(gap(2000), 0, 1e-3);
    QVERIFY(gap(2000) < std::max(gap(20) / 50, 1e-9));
  }

  void aDroppedBodySettlesAlikeOnBothEngines() {
    settings_.gap = kNoGap;
    settings_.substeps = 40;
    const Task task(settings_);
    if (engine_ == Engine::Ode || task.spec().title != "Hopper") QSKIP("Hopper on Bullet only");
    const Mechanism model = task.nominalModel(Engine::Ode);
    State start = {0, 0, 0.1, -0.3, -0.4, 0.2, 0, 0, 0, 0, 0, 0};
    setGroundClearance(model, start, 0.1);
    const State ode = simulate(Engine::Ode, model, start, 750);
    const State bullet = simulate(Engine::Bullet, task.nominalModel(Engine::Bullet), start, 750);
    VERIFY_NEAR(kineticEnergy(model, ode), 0, 1e-4);
    VERIFY_NEAR(groundClearance(model, ode), 0, 1e-4);
    VERIFY_NEAR(largestDifference(ode, bullet), 0, 0.02);
  }

  void growingALegInContactGivesNoEnergy() {
    const Task task(settings_);
    const Mechanism nominal = task.nominalModel(engine_);
    if (!nominal.groundFriction) QSKIP("no ground");
    const Mechanism longer = task.model(valuesWith(task, {{"all_lengths", 1.2}}), engine_);
    const Mechanism shorter = task.model(valuesWith(task, {{"all_lengths", 0.8}}), engine_);
    State standing(2 * nominal.links.size());
    setGroundClearance(nominal, standing, 0);
    // Left inside the ground, the longer leg would launch it; that is the fault to rule out.
    QVERIFY(kineticEnergy(longer, simulate(engine_, longer, standing, 1)) > 100);

    Episodes episode(task, engine_);
    episode.add(startOn(nominal));
    episode.setState(0, standing);
    const Rows<double> limp(1, task.actionSpace().size);
    for (int step = 0; step < 10; ++step) {
      const Mechanism& model = step % 2 == 0 ? longer : shorter;
      episode.setModel(0, model);
      const double before = totalEnergy(model, stateOf(episode));
      episode.command(limp);
      episode.advance();
      QVERIFY(totalEnergy(model, stateOf(episode)) <= before + 1e-3);
      VERIFY_NEAR(kineticEnergy(model, stateOf(episode)), 0, 0.05);
      VERIFY_NEAR(groundClearance(model, episode.state(0)), 0, 1e-3);
    }
  }

  void theGridsCornersScoreNoLessThanTheFloor() {
    const Task task(settings_);
    Sweep corners = systemSweep(task, "corners", engine_);
    corners.episodes = 2;
    corners.x.points = corners.y->points = {0.01, 20};
    for (const CellScore& cell : runSweep(task, RandomPolicy(task.actionSpace()), corners, {})) {
      QVERIFY(std::isfinite(cell.mean) && cell.mean >= task.spec().floor);
      if (cell.diverged == corners.episodes) QCOMPARE(cell.mean, task.spec().floor);
    }
  }
};

QTEST_APPLESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
