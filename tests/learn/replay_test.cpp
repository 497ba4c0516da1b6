// DQN, DDPG and MPO. Their gradients are held against autograd in the kernel's test.
#include <set>

#include "core/learn/ddpg.h"
#include "core/learn/dqn.h"
#include "core/learn/mpo.h"
#include "core/learn/validation.h"
#include "core/rollout/robust_rollout.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

Task taskFor(Learner learner) {
  return Task(defaultTaskSettings(learner == Learner::Dqn ? "cartpole" : "pendulum"));
}

LearnerSettings brief(const Task& task, Learner learner) {
  LearnerSettings settings = LearnerSettings::forTask(task, learner);
  for (ReplaySettings* replay :
       std::initializer_list<ReplaySettings*>{&settings.dqn, &settings.ddpg, &settings.mpo}) {
    *replay = {.iterations = 3, .steps = 400, .updates = 60, .batch = 32, .buffer = 700};
  }
  return settings;
}

/// A network whose outputs are these rows times its inputs.
Mlp linear(const std::vector<std::vector<float>>& rows) {
  DenseLayer first = {.biases = std::vector<float>(rows.size())};
  DenseLayer second = {std::vector<float>(rows.size() * rows.size()), first.biases};
  for (size_t i = 0; i < rows.size(); ++i) {
    first.weights.insert(first.weights.end(), rows[i].begin(), rows[i].end());
    second.weights[i * rows.size() + i] = 1;
  }
  return Mlp(std::vector{first, second});
}

/// One step. As observed it earns 1 and leads to x = 0.2. On the three models it earns 2, 0.5 and
/// -1, and leads to x = 0.1, 0.3 and 0.4, where the second one terminates.
Successors oneStep(int observations) {
  Successors step = {{Rows<float>(1, observations), {{1}}},
                     {Rows<float>(3, observations), {{2}, {0.5, true}, {-1}}}};
  step.observed.observations[0][0] = 0.2F;
  for (int k = 0; k < 3; ++k) step.tried.observations[k][0] = std::array{0.1F, 0.3F, 0.4F}[k];
  return step;
}

/// The targets of `oneStep` at gamma 0.9: nominal, robust, soft-robust with weights 1:2:5, and the
/// CVaR of the worst half with the same weights.
std::vector<double> targetsOf(ReplayLearner& learner, const Task& task) {
  std::vector<double> all;
  for (const Robustness kind :
       {Robustness::Nominal, Robustness::Robust, Robustness::SoftRobust, Robustness::Cvar}) {
    const RobustnessSettings robustness = {
        .kind = kind,
        .worstShare = 0.5,
        .weighting = Weighting::Given,
        .weights = {1, 2, 5},
        .uncertainty = {{"mass", {.kind = Distribution::Kind::Values, .values = {1, 2, 3}}}}};
    RobustBackup backup(
        task, robustness, {.gamma = 0.9},
        [&](const Rows<float>& seen, std::vector<double>& values) { learner.value(seen, values); });
    std::vector<double> targets;
    backup.targets(oneStep(static_cast<int>(task.spec().observations.size())), targets);
    all.push_back(targets.at(0));
  }
  return all;
}

/// The same by hand, for a value function under which the first model is the best, and the
/// terminating one the worst.
void verifyTargets(const std::vector<double>& actual, const std::function<double(double)>& value) {
  const std::array returns = {2 + 0.9 * value(0.1), 0.5, -1 + 0.9 * value(0.4)};
  QVERIFY(returns[1] < returns[2] && returns[2] < returns[0]);
  VERIFY_NEAR(actual[0], 1 + 0.9 * value(0.2), 1e-5);
  VERIFY_NEAR(actual[1], 0.5, 1e-5);
  VERIFY_NEAR(actual[2], (returns[0] + 2 * returns[1] + 5 * returns[2]) / 8, 1e-5);
  VERIFY_NEAR(actual[3], (2 * returns[1] + 2 * returns[2]) / 4, 1e-5);
}

/// An actor that outputs x / 2, and the critic Q = 4 x + 3 a.
Training linearActorAndCritic(const Task& task) {
  return {
      MlpPolicy::forTask(task, linear({{0.5, 0, 0}})), {std::log(0.1F)}, linear({{4, 0, 0, 3}})};
}

double dual(const Rows<float>& values, double epsilon, double eta) {
  double sum = 0;
  for (int state = 0; state < values.count(); ++state) {
    const double highest = std::ranges::max(values[state]);
    double mean = 0;
    for (const double q : values[state]) mean += std::exp((q - highest) / eta) / values.width();
    sum += highest + eta * std::log(mean);
  }
  return eta * epsilon + sum / values.count();
}

bool sameWeights(const Training& a, const Training& b) {
  return std::ranges::equal(a.policy.network.parameters(), b.policy.network.parameters());
}

}  // namespace

class ReplayTest : public QObject {
  Q_OBJECT

  static void addLearners() {
    QTest::addColumn<Learner>("learner");
    QTest::newRow("DQN") << Learner::Dqn;
    QTest::newRow("DDPG") << Learner::Ddpg;
    QTest::newRow("MPO") << Learner::Mpo;
  }

 private Q_SLOTS:
  void dqnTargetsMatchAHandCalculation() {
    const Task task = taskFor(Learner::Dqn);
    const Training start = {MlpPolicy::forTask(task, linear({{-3, 0, 0, 0}, {6, 0, 0, 0}}))};
    const DqnSettings settings;
    Dqn dqn(task, settings, {.continueFrom = &start});
    verifyTargets(targetsOf(dqn, task), [](double x) { return 6 * x; });
  }

  void ddpgTargetsMatchAHandCalculation() {
    const Task task = taskFor(Learner::Ddpg);
    const Training start = linearActorAndCritic(task);
    const DdpgSettings settings;
    Ddpg ddpg(task, settings, {.continueFrom = &start});
    verifyTargets(targetsOf(ddpg, task), [](double x) { return 4 * x + 3 * std::tanh(x / 2); });
  }

  void mpoTargetsMatchAHandCalculation() {
    const Task task = taskFor(Learner::Mpo);
    const Training start = linearActorAndCritic(task);
    MpoSettings settings;
    settings.targetSamples = 3;
    Mpo mpo(task, settings, {.continueFrom = &start});
    // The first two samples mirror each other.
    const double noise = mpo.targetNoise()[2][0] / 3;
    QVERIFY(noise != 0);
    verifyTargets(targetsOf(mpo, task),
                  [&](double x) { return 4 * x + 3 * (x / 2 + 0.1 * noise); });

    // RE-MPO and SRE-MPO: the policy has moved from N(x / 2, 0.1^2) to N(0.6 x, 0.08^2).
    settings.entropyWeight = 0.7;
    mpo.policy() = {linear({{0.6F, 0, 0}}), {std::log(0.08F)}};
    verifyTargets(targetsOf(mpo, task), [&](double x) {
      const double kl =
          std::log(0.1 / 0.08) + (0.08 * 0.08 + 0.1 * x * 0.1 * x) / (2 * 0.1 * 0.1) - 0.5;
      return 4 * x + 3 * (0.6 * x + 0.08 * noise) - 0.7 * kl;
    });
  }

  void theBufferKeepsEachStepWithItsOwnSuccessors() {
    ReplayBuffer buffer(5);
    for (int step = 0; step < 8; step += 2) {
      Rows<float> observations(2, 1);
      Successors next = {{observations, {{}, {}}}, {Rows<float>(6, 1), std::vector<Outcome>(6)}};
      for (int row = 0; row < 2; ++row) {
        const auto id = static_cast<float>(step + row);
        observations[row][0] = id;
        next.observed.observations[row][0] = 100 + id;
        for (int k = 0; k < 3; ++k) next.tried.outcomes[k * 2 + row].reward = 10 * k + double{id};
      }
      buffer.add(observations, observations, next);
    }
    Batch batch;
    Random random(1, {});
    buffer.sample(200, random, batch);
    std::set<float> seen;
    for (int row = 0; row < 200; ++row) {
      const float id = batch.observations[row][0];
      seen.insert(id);
      QCOMPARE(batch.actions[row][0], id);
      QCOMPARE(batch.successors.observed.observations[row][0], 100 + id);
      for (int k = 0; k < 3; ++k)
        QCOMPARE(batch.successors.tried.outcomes[k * 200 + row].reward, 10 * k + double{id});
    }
    QCOMPARE(seen, (std::set<float>{3, 4, 5, 6, 7}));
  }

  void withOnlyTheNominalModelEveryKindIsThePlainLearner_data() { addLearners(); }
  void withOnlyTheNominalModelEveryKindIsThePlainLearner() {
    QFETCH(Learner, learner);
    const Task task = taskFor(learner);
    LearnerSettings settings = brief(task, learner);
    settings.mpo.entropyWeight = 0.5;
    const Training plain = train(task, settings, {}, {});
    for (int kind = 1; kind < std::ssize(options(Robustness())); ++kind) {
      RobustnessSettings robustness = {.kind = static_cast<Robustness>(kind),
                                       .weighting = Weighting::Dirichlet,
                                       .uncertainty = {{"mass", {.spread = 0}}}};
      QVERIFY(sameWeights(train(task, settings, robustness, {}), plain));
      robustness.uncertainty["mass"].spread = 0.5;
      QVERIFY(!sameWeights(train(task, settings, robustness, {}), plain));
    }
  }

  void theBestPolicyIsKept_data() { addLearners(); }
  void theBestPolicyIsKept() {
    QFETCH(Learner, learner);
    const Task task = taskFor(learner);
    LearnerSettings settings = brief(task, learner);
    settings.setIterations(12);
    const RobustnessSettings robustness = {
        .kind = Robustness::Robust, .models = 3, .uncertainty = {{"mass", {}}}};
    int collapses = 0;
    for (uint32_t seed = 1; seed <= 6; ++seed) {
      const Validation validation(task, robustness, seed);
      std::vector<double> scores;
      const auto watch = [&](const Training& now) {
        if (!now.curve.empty()) scores.push_back(validation.score(now.policy, {}));
      };
      const Training kept = train(task, settings, robustness, {.seed = seed, .onIteration = watch});
      QCOMPARE(validation.score(kept.policy, {}), std::ranges::max(scores));
      QCOMPARE(kept.curve.size(), 12);
      collapses += scores.back() < std::ranges::max(scores) ? 1 : 0;
    }
    QVERIFY(collapses > 0);
  }

  void theTemperatureMinimisesTheDual() {
    Random random(1, {});
    for (int trial = 0; trial < 200; ++trial) {
      Rows<float> values(1 + random.below(40), 4 + random.below(30));
      const double scale = std::pow(10, random.uniform(-3, 3));
      for (float& value : values.all()) value = static_cast<float>(scale * (5 + random.normal()));
      const double epsilon = std::pow(10, random.uniform(-2, 0));
      Rows<float> weights = values;
      const double eta = weighActions(weights, epsilon, std::pow(10, random.uniform(-4, 4)));
      // The dual is convex, so a point below both its neighbours is the minimum.
      for (const double factor : {0.99, 1.01})
        QVERIFY(dual(values, epsilon, eta) < dual(values, epsilon, eta * factor));
      double kl = 0;
      for (const double weight : weights.all())
        kl += weight * std::log(weight * values.width()) / values.count();
      VERIFY_NEAR(kl, epsilon, 0.01 * epsilon);
    }
  }

  void equalValuesGetEqualWeights() {
    Rows<float> values(2, 4);
    QVERIFY(weighActions(values, 0.1, 1) > 0);
    for (const float weight : values.all()) QCOMPARE(weight, 0.25F);
  }

  void mpoKeepsItsKlBounds() {
    const Task task = taskFor(Learner::Mpo);
    MpoSettings settings;
    settings.meanKl = 1e-3;
    settings.deviationKl = 1e-6;
    Mpo mpo(task, settings, {});
    Batch batch = {Rows<float>(64, 3), Rows<float>(64, 1), {}, std::vector<double>(64)};
    Random random(1, {});
    MeanAndDeviation largest;
    for (int period = 0; period < 20; ++period) {
      const Training before = mpo.current();
      for (int update = 0; update < settings.period; ++update) {
        for (float& value : batch.observations.all()) value = static_cast<float>(random.normal());
        for (int row = 0; row < 64; ++row) {
          batch.actions[row][0] = static_cast<float>(random.uniform(-1, 1));
          batch.targets[row] = -500 * std::pow(batch.actions[row][0] - 0.9, 2);
        }
        mpo.learn(batch, settings.learningRate);
      }
      const Training after = mpo.current();
      Rows<float> from;
      Rows<float> to;
      before.policy.network.forward(batch.observations, from);
      after.policy.network.forward(batch.observations, to);
      const double oldSigma = std::exp(double{before.logDeviation[0]});
      const double sigma = std::exp(double{after.logDeviation[0]});
      double mean = 0;
      for (int row = 0; row < 64; ++row)
        mean += std::pow((to[row][0] - from[row][0]) / oldSigma, 2) / 2 / 64;
      largest.mean = std::max(largest.mean, mean);
      largest.deviation = std::max(
          largest.deviation, std::log(sigma / oldSigma) + std::pow(oldSigma / sigma, 2) / 2 - 0.5);
    }
    // Each bound is reached, or it would not have been tested.
    QVERIFY(largest.mean <= 1.001e-3 && largest.mean > 0.7e-3);
    QVERIFY(largest.deviation <= 1.001e-6 && largest.deviation > 0.7e-6);
  }

  void learningOnStartsFromThePolicy_data() { addLearners(); }
  void learningOnStartsFromThePolicy() {
    QFETCH(Learner, learner);
    const Task task = taskFor(learner);
    const Training first = train(task, brief(task, learner), {}, {});
    Rows<float> observation(1, static_cast<int>(task.spec().observations.size()));
    observation[0][0] = 0.5F;
    std::vector<double> before;
    std::vector<double> after;
    first.values(observation, before);
    const auto watch = [&](const Training& now) {
      if (now.curve.empty()) now.values(observation, after);
    };
    train(task, brief(task, learner), {},
          {.seed = 2, .onIteration = watch, .continueFrom = &first});
    QVERIFY(before.at(0) != 0);
    VERIFY_NEAR(after.at(0), before[0], 1e-5 * std::abs(before[0]));
  }
};

QTEST_APPLESS_MAIN(ReplayTest)
#include "replay_test.moc"
