// The simulators against Gymnasium, MuJoCo and the textbook.
#include "core/physics/stepping.h"
#include "core/rollout/episodes.h"
#include "tests/instruction_sets.h"
#include "tests/motion.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr std::array kEngines = {Engine::Ode, Engine::Bullet};
constexpr double kPi = 3.141592653589793;  // moc cannot read <numbers>

std::vector<CsvRow> reference(const std::string& name) {
  return parseCsv(contentOf(sourcePath("tests/data/dynamics/" + name + ".csv")));
}

void verifyClose(double actual, double expected) {
  VERIFY_NEAR(actual, expected, 1e-9 * std::max(1.0, std::abs(expected)));
}

/// Compares one step of a Gymnasium task. `columns` names the state in the simulator's order.
void verifyGymnasium(const std::string& name, const std::map<std::string, std::string>& parameters,
                     const std::vector<std::string>& columns) {
  const Task task(defaultTaskSettings(name, Preset::Gymnasium));
  const std::vector<CsvRow> rows = reference("gym_" + name);
  QCOMPARE(rows.size(), 300);
  for (const CsvRow& row : rows) {
    std::map<std::string, double> changes;
    for (const auto& [parameter, column] : parameters) changes[parameter] = row(column);
    const Mechanism model = task.model(valuesWith(task, changes), Engine::Ode);
    Episodes episode(task, Engine::Ode);
    episode.add({&model, {}, Random(1, {}), Random(1, {})});
    State state;
    for (const std::string& column : columns) state.push_back(row(column));
    episode.setState(0, state);
    Rows<double> action(1, 1);
    action[0][0] = row("action") / task.spec().actionUnit;
    episode.command(action);
    episode.advance();
    for (size_t i = 0; i < columns.size(); ++i)
      verifyClose(episode.state(0)[i], row("next_" + columns[i]));
    verifyClose(episode.outcome(0).reward, row("reward"));
    QCOMPARE(episode.outcome(0).terminated, row("terminated") != 0);
  }
}

/// Over one substep, either kind of Euler step changes each speed by exactly its acceleration.
void verifyAccelerations(Mechanism model, const State& state, const std::vector<double>& force,
                         const std::vector<double>& expected) {
  model.substeps = 1;
  model.refines = false;
  for (const Engine engine : kEngines) {
    const State next = simulate(engine, model, state, 1, force);
    for (const int i : {0, 1})
      verifyClose((next[2 + i] - state[2 + i]) / model.timeStep, expected[i]);
  }
}

Mechanism modelOf(const std::string& name, Engine engine,
                  const std::map<std::string, double>& changes, int substeps = 0) {
  TaskSettings settings = settingsFor(name);
  settings.gap = kNoGap;
  settings.substeps = substeps;
  const Task task(settings);
  return task.model(valuesWith(task, changes), engine);
}

}  // namespace

class DynamicsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { hwy::SetSupportedTargetsForTest(0); }

  void classicTasksMatchGymnasium_data() { addInstructionSetRows(); }
  void classicTasksMatchGymnasium() {
    useInstructionSetOfRow();
    verifyGymnasium("cartpole",
                    {{"cart_mass", "cart_mass"},
                     {"pole_mass", "pole_mass"},
                     {"pole_half_length", "pole_half_length"}},
                    {"x", "theta", "x_dot", "theta_dot"});
    verifyGymnasium("pendulum", {{"mass", "mass"}, {"length", "length"}}, {"theta", "theta_dot"});
    verifyGymnasium("acrobot",
                    {{"upper_mass", "mass1"},
                     {"lower_mass", "mass2"},
                     {"upper_length", "length1"},
                     {"lower_length", "length2"}},
                    {"theta1", "theta2", "theta1_dot", "theta2_dot"});
  }

  void cartPoleMatchesMujoco() {
    for (const CsvRow& row : reference("mujoco_cartpole")) {
      verifyAccelerations(modelOf("cartpole", Engine::Ode,
                                  {{"cart_mass", row("cart_mass")},
                                   {"pole_mass", row("pole_mass")},
                                   {"pole_half_length", row("pole_half_length")}}),
                          {row("x"), row("theta"), row("x_dot"), row("theta_dot")},
                          {row("force"), 0}, {row("x_ddot"), row("theta_ddot")});
    }
  }

  void armMatchesMujoco() {
    for (const CsvRow& row : reference("mujoco_arm")) {
      Mechanism arm = modelOf("reacher", Engine::Ode,
                              {{"upper_arm_mass", row("mass1")},
                               {"forearm_mass", row("mass2")},
                               {"upper_arm_length", row("length1")},
                               {"forearm_length", row("length2")},
                               {"upper_arm_damping", 0},
                               {"forearm_damping", 0}});
      for (Link& link : arm.links) link.inertia -= 0.01;  // the reference has no motor rotors
      verifyAccelerations(arm, {row("q1"), row("q2"), row("q1_dot"), row("q2_dot")},
                          {row("torque1"), row("torque2")}, {row("q1_ddot"), row("q2_ddot")});
    }
  }

  void aPendulumsPeriodMatchesTheory() {
    for (const Engine engine : kEngines) {
      for (const double mass : {0.02, 1.0, 40.0}) {
        for (const double length : {0.01, 1.0, 20.0}) {
          Mechanism model = modelOf("pendulum", engine, {{"mass", mass}, {"length", length}}, 2000);
          // A quarter of a small swing ends at the bottom, where timing errors show most.
          const double amplitude = 1e-3;
          model.timeStep = kPi / 2 * std::sqrt(2 * length / (3 * model.gravity));
          const State end = simulate(engine, model, {kPi + amplitude, 0}, 1);
          VERIFY_NEAR((end[0] - kPi) / amplitude, 0, 1e-3);
        }
      }
    }
  }

  void aBlockSlidesAsFarAsCoulombSays() {
    TaskSettings settings = defaultTaskSettings(kCustomTask);
    settings.gap = kNoGap;
    settings.mechanism = R"(goal = "balance"
      substeps = 20
      link = [{ name = "block", joint = "free", mass = 5, length = 4, pivot = 0.5 },
              { name = "wheel", parent = "block", mass = 0.01, length = 0.01, radius = 0.001, attach = 0.5, pivot = 0.5, motor = 1e-9, rotor_inertia = 1 }])";
    const Task task(settings);
    for (const Engine engine : kEngines) {
      for (const double friction : {0.1, 0.5, 1.0, 2.0, 15.0}) {
        const Mechanism model =
            task.model(valuesWith(task, {{"ground_friction", friction}}), engine);
        const double speed = 3;
        const double distance = speed * speed / (2 * friction * model.gravity);
        const State end = simulate(engine, model, {0, 0.04, 0, 0, speed, 0, 0, 0}, 200);
        VERIFY_NEAR(end[0], distance, 0.01 * distance + 0.002);
      }
    }
  }

  void jointFrictionAndDampingFollowTheirLaws() {
    for (const Engine engine : kEngines) {
      const double inertia = 2.0 / 3;  // of the 2 kg, 1 m rod about its end
      const Mechanism rubbing =
          modelOf("pendulum", engine, {{"gravity", 0}, {"rod_friction", 0.5}}, 100);
      VERIFY_NEAR(simulate(engine, rubbing, {0, 2}, 20)[1], 2 - 0.5 / inertia, 1e-9);
      VERIFY_NEAR(simulate(engine, rubbing, {0, 2}, 100)[1], 0, 1e-9);
      const Mechanism damped =
          modelOf("pendulum", engine, {{"gravity", 0}, {"rod_damping", 0.5}}, 100);
      VERIFY_NEAR(simulate(engine, damped, {0, 2}, 20)[1], 2 * std::exp(-0.5 / inertia), 1e-3);
    }
  }

  void aMotorCannotPushThroughALimit() {
    for (const Engine engine : kEngines) {
      const Mechanism model = modelOf("hopper", engine, {{"gravity", 0}});
      State floating(12);
      floating[1] = 10;
      const State end = simulate(engine, model, floating, 50, {0, 0, 0, 0, 0, 100});
      VERIFY_NEAR(end[5], kPi / 4, 2e-3);
    }
  }

  void aPushActsAtTheLinksCentre() {
    const Mechanism model = modelOf("cartpole", Engine::Ode, {});
    std::vector<double> forces(2);
    addPush(model, State{0.3, 0.2, 0, 0}, 1, {3, -4}, forces);
    VERIFY_NEAR(forces[0], 3, 1e-12);
    VERIFY_NEAR(forces[1], 0.5 * (3 * std::cos(0.2) + 4 * std::sin(0.2)), 1e-12);
  }

  void aBlowUpIsReportedAndLeavesTheStateAlone() {
    for (const Engine engine : kEngines) {
      const Mechanism model = modelOf("cartpole", engine, {});
      const std::array models = {&model, &model, &model};
      Rows<double> states(3, 4);
      Rows<double> forces(3, 2);
      forces[0][0] = 1e9;
      forces[1][0] = std::nan("");
      forces[2][0] = 10;
      std::array<uint8_t, 3> diverged{};
      makeSimulator(engine, model)->step(models, forces, states, diverged);
      QCOMPARE(diverged, (std::array<uint8_t, 3>{1, 1, 0}));
      QVERIFY(std::ranges::equal(states[0], State(4)) && std::ranges::equal(states[1], State(4)));
      QVERIFY(std::ranges::equal(states[2], simulate(engine, model, State(4), 1, {10, 0})));
    }
  }
};

QTEST_APPLESS_MAIN(DynamicsTest)
#include "dynamics_test.moc"
