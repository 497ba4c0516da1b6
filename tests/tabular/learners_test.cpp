#include "core/tabular/actor_critic.h"
#include "core/tabular/dynamic_programming.h"
#include "core/tabular/lab_settings.h"
#include "core/tabular/linear_td.h"
#include "tests/support.h"
#include "tests/tabular/random_mdp.h"

using namespace ballast;
using namespace ballast::test;

namespace {

using List = std::vector<double>;

TabularPolicy nominalPolicy(const Mdp& mdp, double gamma) {
  return solveInfiniteHorizon({mdp, {}, gamma}, Solution::start(mdp)).policy;
}

double rootMeanSquare(const List& a, const List& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

}  // namespace

class LearnersTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void thePenaltyMatchesAHandCalculation() {
    const List values = {1, 2, 6};
    List x(3);
    QCOMPARE((ProxyRegion{Ball::L1, 0.2}.penalty(values, x)), -0.5);
    QCOMPARE(x, (List{0.1, 0, -0.1}));
    QCOMPARE((ProxyRegion{Ball::L2, 0.2}.penalty(values, x)), -0.2 * std::sqrt(14));
    QCOMPARE(dot(x, values), -0.2 * std::sqrt(14));
  }

  void fixedPointsMatchAHandCalculation() {
    // One state that earns 1 and stays, beside a terminal one: V = 1 + 0.5 (V - 0.1 V).
    const Mdp loop = Mdp::fromRows({{0, 0, 0, 0, 1, 1}}, 2);
    for (size_t learner = 0; learner < options(TabularLearner()).size(); ++learner) {
      const LearningTask task = {
          loop, 0.5, {static_cast<TabularLearner>(learner), {Ball::L1, 0.2}}, {1}};
      VERIFY_NEAR(fixedPointOf(task).value()[0], 1 / 0.55, 1e-9);
    }
  }

  void insideTheSimplexTheProxyIsTheTrueSet() {
    // Every state leads everywhere, and rewards do not depend on where.
    std::vector<MdpRow> rows;
    for (int pair = 0; pair < 6; ++pair) {
      for (const int next : {0, 1, 2})
        rows.push_back({pair / 2, pair % 2, next, 0, next == pair % 3 ? 0.6 : 0.2, std::sin(pair)});
    }
    const Mdp mdp = Mdp::fromRows(rows);
    for (const auto& [ball, kind] :
         {std::pair(Ball::L1, SetKind::L1), {Ball::L2, SetKind::Ellipsoid}}) {
      const List exact =
          solveInfiniteHorizon({mdp, {kind, 0.1}, 0.8}, Solution::start(mdp), {1e-10}).values;
      VERIFY_NEAR(rootMeanSquare(fixedPointOf({mdp, 0.8, {.region = {ball, 0.1}}}).value(), exact),
                  0, 1e-8);
    }
  }

  void eachLearnerReachesItsFixedPoint_data() {
    QTest::addColumn<TabularLearner>("learner");
    QTest::addColumn<Ball>("ball");
    int learner = 0;
    for (const Option& option : options(TabularLearner())) {
      QTest::addRow("%s, L2", option.name.c_str())
          << static_cast<TabularLearner>(learner) << Ball::L2;
      QTest::addRow("%s, L1", option.name.c_str())
          << static_cast<TabularLearner>(learner++) << Ball::L1;
    }
  }
  void eachLearnerReachesItsFixedPoint() {
    QFETCH(TabularLearner, learner);
    QFETCH(Ball, ball);
    const Mdp mdp = randomMdp(10, 3, 4, Random(1, {}), 1);
    LearningTask task = {mdp, 0.8, {learner, {ball, 0}}, nominalPolicy(mdp, 0.8)};
    const List plain = fixedPointOf(task).value();
    const List plainLearned = learn(task, 1).checkpoints.back().values;
    task.settings.region.radius = 0.1;
    const List robust = fixedPointOf(task).value();
    // Each is twenty times nearer to its own fixed point than the two are to each other.
    const double apart = rootMeanSquare(plain, robust);
    VERIFY_NEAR(rootMeanSquare(plainLearned, plain), 0, apart / 20);
    VERIFY_NEAR(rootMeanSquare(learn(task, 1).checkpoints.back().values, robust), 0, apart / 20);
  }

  void theDefaultsConvergeOnEveryBuiltInProblem() {
    for (const ProblemKind kind :
         {ProblemKind::Grid, ProblemKind::MachineReplacement, ProblemKind::RiverSwim,
          ProblemKind::Inventory, ProblemKind::SingleStep}) {
      LabSettings lab = {.problem = kind};
      const Mdp mdp = problemOf(lab).mdp;
      for (size_t learner = 0; learner < options(TabularLearner()).size(); ++learner) {
        lab.learning.learner = static_cast<TabularLearner>(learner);
        const LearningTask task = {mdp, lab.gamma, lab.learning, nominalPolicy(mdp, lab.gamma)};
        const List exact = fixedPointOf(task).value();
        const LearningRun run = learn(task, 1);
        const double miss = rootMeanSquare(run.checkpoints.back().values, exact) /
                            rootMeanSquare(List(exact.size()), exact);
        QVERIFY2(!run.blewUp && miss < 0.03,
                 qPrintable(
                     QString("problem %1, learner %2: %3").arg(int(kind)).arg(learner).arg(miss)));
      }
    }
  }

  void aLargeRadiusDivergesAndIsExplained() {
    const Mdp mdp = GridWorld().mdp();
    const LearningTask task = {mdp, 0.95, {.region = {Ball::L2, 0.5}}};
    const LearningRun run = learn(task, 1);
    QVERIFY(!fixedPointOf(task) && run.blewUp && run.checkpoints.back().step < task.settings.steps);
    VERIFY_CONTAINS(explainDivergence(task), "γ(1 + β) < 1");
  }

  void theMsrpbesGradientMatchesFiniteDifferences() {
    Random random(3, {});
    const Mdp mdp = randomMdp(12, 2, 4, random, 1);
    Features features(12, 4);
    std::generate_n(features.data(), 11 * 4, [&] { return random.normal(); });
    for (const Ball ball : {Ball::L2, Ball::L1}) {
      const LearningTask task = {
          mdp, 0.9, {TabularLearner::Gtd2, {ball, 0.1}}, TabularPolicy(mdp.pairCount(), 0.5)};
      for (int trial = 0; trial < 20; ++trial) {
        List theta(4);
        std::ranges::generate(theta, [&] { return random.normal(); });
        List gradient(4);
        msrpbe(task, features, theta, gradient);
        for (int i = 0; i < 4; ++i) {
          List above = theta;
          List below = theta;
          above[i] += 1e-6;
          below[i] -= 1e-6;
          VERIFY_NEAR(gradient[i],
                      (msrpbe(task, features, above) - msrpbe(task, features, below)) / 2e-6, 1e-7);
        }
      }
    }
  }

  void theTargetsMatchAHandCalculation() {
    const Mdp bets = singleStep().mdp;
    const auto target = [&](Attitude attitude) {
      return targetOf(attitude, bets, singleStepModels(), 1, 2, List{10, 0, 0}, 0);
    };
    QCOMPARE(target(Attitude::Aggressive), 5010.0);
    QCOMPARE(target(Attitude::SoftRobust), 0.368 * 5000 - 0.632 * 500 + 10);
    QCOMPARE(target(Attitude::Robust), 0.1 * 5000 - 0.9 * 500 + 10);
  }

  void theThreeActorCriticsChooseThreeActions() {
    const Mdp bets = singleStep().mdp;
    for (uint32_t seed = 1; seed <= 20; ++seed) {
      for (const int attitude : {0, 1, 2}) {
        QVERIFY(trainActorCritic(static_cast<Attitude>(attitude), bets, singleStepModels(), 0,
                                 20'000, seed)
                    .back()[attitude] > 0.9);
      }
    }
  }
};

QTEST_APPLESS_MAIN(LearnersTest)
#include "learners_test.moc"
