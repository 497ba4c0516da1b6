// Ambiguity sets and robust dynamic programming, against convex solvers' answers and by properties.
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/base/parallel.h"
#include "core/tabular/dynamic_programming.h"
#include "core/tabular/from_data.h"
#include "core/tabular/mdp_csv.h"
#include "core/tabular/problems.h"
#include "tests/support.h"
#include "tests/tabular/random_mdp.h"

using namespace ballast;
using namespace ballast::test;

namespace {

using List = std::vector<double>;

QJsonObject jsonAt(const std::string& name) {
  return QJsonDocument::fromJson(
             QByteArray::fromStdString(contentOf(sourcePath("tests/data/" + name))))
      .object();
}

/// A list of numbers, or a list of lists row after row.
List numbersOf(const QJsonValue& value) {
  if (!value.isArray()) return value.isDouble() ? List{value.toDouble()} : List{};
  List numbers;
  for (const auto item : value.toArray())
    std::ranges::copy(numbersOf(item), std::back_inserter(numbers));
  return numbers;
}

/// A set, and beside it its definition written out: by how much a distribution breaks it.
struct Defined {
  SetPointer set;
  std::function<double(const List& p)> excess;
};

template <class Term>
double sumOver(const List& q, Term term) {
  double sum = 0;
  for (size_t i = 0; i < q.size(); ++i) sum += term(i);
  return sum;
}

double excessOf(SetKind kind, double radius, const List& q, const List& p) {
  const auto change = [&](size_t i) { return std::abs(p[i] - q[i]); };
  switch (kind) {
    case SetKind::L1: return sumOver(q, change) - radius;
    case SetKind::Interval:
      return sumOver(q, [&](size_t i) { return std::max(0.0, change(i) - radius); });
    case SetKind::Entropy:
      return sumOver(q, [&](size_t i) { return p[i] > 0 ? p[i] * std::log(p[i] / q[i]) : 0; }) -
             radius;
    case SetKind::Likelihood:
      return sumOver(q, [&](size_t i) { return q[i] > 0 ? q[i] * std::log(q[i] / p[i]) : 0; }) -
             radius;
    case SetKind::Ellipsoid:
      return std::sqrt(sumOver(q, [&](size_t i) { return change(i) * change(i); })) - radius;
    case SetKind::Parallelepiped:
      return sumOver(q, [&](size_t i) { return change(i) / std::sqrt(q[i]); }) - radius;
    case SetKind::Finite: break;
  }
  return sumOver(q, [&](size_t i) { return std::max(0.0, (1 - radius) * q[i] - p[i]); });
}

Defined matrixSet(const List& q, const List& matrix, bool isEllipsoid) {
  const auto constant = [matrix](Numbers /*nominal*/) { return matrix; };
  return {isEllipsoid ? makeEllipsoidSet(constant) : makeParallelepipedSet(constant),
          [=](const List& p) {
            return sumOver(q,
                           [&](size_t i) {
                             const double row = sumOver(q, [&](size_t j) {
                               return matrix[i * q.size() + j] * (p[j] - q[j]);
                             });
                             return isEllipsoid ? row * (p[i] - q[i]) : std::abs(row);
                           }) -
                   1;
          }};
}

Defined setOfCase(const QString& name, const QJsonObject& example) {
  const List q = numbersOf(example["nominal"]);
  if (name == "ellipsoid") return matrixSet(q, numbersOf(example["Lambda"]), true);
  if (name == "parallelepiped") return matrixSet(q, numbersOf(example["B"]), false);
  if (name == "interval") {
    const List lower = numbersOf(example["lower"]);
    const List upper = numbersOf(example["upper"]);
    return {makeIntervalSet(lower, upper), [=](const List& p) {
              return sumOver(q, [&](size_t i) {
                return std::max({0.0, lower[i] - p[i], p[i] - upper[i]});
              });
            }};
  }
  if (name == "finite") {
    std::vector<List> models;
    for (const auto model : example["models"].toArray()) models.push_back(numbersOf(model));
    return {makeFiniteSet([=](Numbers /*nominal*/) { return models; }),
            [=](const List& p) { return std::ranges::count(models, p) > 0 ? 0 : 1; }};
  }
  Ambiguity ambiguity = {.radius = example["radius"].toDouble()};
  choice(ambiguity.kind).select(name.toStdString());
  return {makeSet(ambiguity),
          [=](const List& p) { return excessOf(ambiguity.kind, ambiguity.radius, q, p); }};
}

void verifyDistribution(const List& q, const List& p) {
  VERIFY_NEAR(std::reduce(p.begin(), p.end()), 1, 1e-9);
  for (size_t i = 0; i < q.size(); ++i) QVERIFY(p[i] >= 0 && (q[i] > 0 || p[i] == 0));
}

double distance(const List& a, const List& b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

void verifyStage(const Mdp& mdp, const Solution& solution, const QJsonValue& values,
                 const QJsonValue& optimal) {
  VERIFY_NEAR(distance(numbersOf(values), solution.values), 0, 1e-6);
  for (int state = 0; state < mdp.stateCount() && optimal.isArray(); ++state) {
    const int pair = likeliestPair(mdp, solution.policy, state);
    QVERIFY(pair < 0 || std::ranges::count(numbersOf(optimal[state]), mdp.actionId[pair]) == 1);
  }
}

std::vector<Ambiguity> everyKind(double radius) {
  std::vector<Ambiguity> all = {{SetKind::L1, radius, Rectangularity::State}};
  for (size_t kind = 0; kind < options(SetKind()).size(); ++kind)
    all.push_back({static_cast<SetKind>(kind), radius});
  return all;
}

}  // namespace

class SolverTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void worstCasesMatchTheReference_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QJsonObject>("example");
    const QJsonObject sets = jsonAt("worst_case.json")["sets"].toObject();
    QCOMPARE(sets.size(), 7);
    for (const QString& name : sets.keys()) {
      for (const auto example : sets[name]["cases"].toArray()) {
        QTest::newRow(qPrintable(example.toObject()["id"].toString()))
            << name << example.toObject();
      }
    }
  }
  void worstCasesMatchTheReference() {
    QFETCH(QString, name);
    QFETCH(QJsonObject, example);
    const List q = numbersOf(example["nominal"]);
    const List v = numbersOf(example["v"]);
    const Defined defined = setOfCase(name, example);
    List p(q.size());
    const double value = defined.set->worstCase(q, v, p);
    const auto [lowest, highest] = std::ranges::minmax(v);
    const bool exact = name == "l1" || name == "interval" || name == "finite";
    const double tolerance =
        (exact ? 1e-10 : 1e-7) * (highest - lowest) + 1e-12 * std::max(-lowest, highest);
    VERIFY_NEAR(value, example["value"].toDouble(), tolerance);
    VERIFY_NEAR(dot(p, v), value, tolerance);
    verifyDistribution(q, p);
    VERIFY_NEAR(std::max(0.0, defined.excess(p)), 0, 1e-7);
  }

  void robustValuesMatchTheReference_data() {
    QTest::addColumn<QString>("file");
    QTest::addColumn<QJsonObject>("expected");
    const QJsonObject mdps = jsonAt("mdps/robust_values.json")["mdps"].toObject();
    QCOMPARE(mdps.size(), 5);
    for (const QString& name : mdps.keys()) {
      int number = 0;
      for (const auto result : mdps[name]["results"].toArray()) {
        QTest::addRow("%s %d", qPrintable(name), number++) << name + ".csv" << result.toObject();
      }
    }
  }
  void robustValuesMatchTheReference() {
    QFETCH(QString, file);
    QFETCH(QJsonObject, expected);
    const Mdp mdp = loadMdp(sourcePath("tests/data/mdps/" + file.toStdString()));
    Ambiguity ambiguity = {.radius = expected["radius"].toDouble()};
    if (expected["set"] != "nominal")
      choice(ambiguity.kind).select(expected["set"].toString().toStdString());
    choice(ambiguity.rectangular).select(expected["rectangularity"].toString().toStdString());
    const Bellman bellman(mdp, ambiguity, expected["gamma"].toDouble());
    const QJsonValue values = expected["values"];
    const QJsonValue optimal =
        ambiguity.rectangular == Rectangularity::State ? QJsonValue() : expected["optimal_actions"];
    const int horizon = expected["horizon"].toInt();
    for (int stage = 0; stage < horizon; ++stage) {
      verifyStage(mdp, solveFiniteHorizon(bellman, horizon - stage), values[stage], optimal[stage]);
    }
    if (horizon > 0) return;
    const Solution solution = solveInfiniteHorizon(bellman, Solution::start(mdp));
    verifyStage(mdp, solution, values, optimal);
    QVERIFY(solution.error <= 1e-6 &&
            distance(solution.values, numbersOf(values)) <= solution.error + 1e-9);
    VERIFY_NEAR(distance(worstCaseValues(bellman, solution.policy, 0, {1e-8}), numbersOf(values)),
                0, 1e-6);
  }

  void naturesChoiceIsFeasibleAndNothingFeasibleIsWorse() {
    Random random(1, {});
    for (int trial = 0; trial < 300; ++trial) {
      const int size = 1 + random.below(12);
      const List q = randomDistribution(size, random);
      List v(size);
      for (double& value : v) value = std::round(10 * random.normal()) / 2;  // with ties
      for (const Ambiguity& ambiguity : everyKind(std::exp(random.uniform(-8, 0)))) {
        List p(size);
        const SetPointer set = makeSet(ambiguity);
        const double value = set->worstCase(q, v, p);
        verifyDistribution(q, p);
        VERIFY_NEAR(dot(p, v), value, 1e-9);
        VERIFY_NEAR(std::max(0.0, excessOf(ambiguity.kind, ambiguity.radius, q, p)), 0, 1e-9);
        // Her answer to other values is in the set too, so it cannot do better against these.
        set->worstCase(q, randomDistribution(size, random), p);
        QVERIFY(dot(p, v) >= value - 1e-8);
      }
    }
  }

  void divergenceSetsSpendTheirRadiusOnLopsidedRows() {
    // A grid world's rows: one outcome has nearly all the probability, and two values nearly tie.
    Random random(4, {});
    for (int trial = 0; trial < 20'000; ++trial) {
      const double rare = std::exp(random.uniform(-14, -2));
      const List q = {rare, 1 - 2 * rare, rare};
      List v = {0, std::exp(random.uniform(-14, 0)), 1};
      random.shuffle(v);
      const double radius = std::exp(random.uniform(-9, 1));
      for (const SetKind kind : {SetKind::Entropy, SetKind::Likelihood}) {
        List p(3);
        const double value = makeSet({kind, radius})->worstCase(q, v, p);
        // A tilt of the right form is optimal if it uses the whole radius, or has nothing left to
        // gain.
        const double excess = excessOf(kind, radius, q, p);
        QVERIFY(excess < 1e-9 && (excess > -1e-9 || value < 1e-12));
      }
    }
  }

  void radiusZeroIsNominalAndValueFallsAsItGrows() {
    for (uint32_t seed = 0; seed < 4; ++seed) {
      const Mdp mdp = randomMdp(8, 3, 4, Random(seed, {}), static_cast<int>(seed % 2));
      const auto valuesUnder = [&](const Ambiguity& ambiguity) {
        return solveInfiniteHorizon({mdp, ambiguity, 0.9}, Solution::start(mdp), {1e-9}).values;
      };
      const List nominal = solveFiniteHorizon({mdp, {}, 0.9}, 400).values;
      for (Ambiguity ambiguity : everyKind(0)) {
        List wider = valuesUnder(ambiguity);
        VERIFY_NEAR(distance(wider, nominal), 0, 1e-8);
        for (const double radius : {0.01, 0.1, 0.5}) {
          ambiguity.radius = radius;
          const List narrower = std::exchange(wider, valuesUnder(ambiguity));
          QVERIFY(std::ranges::equal(wider, narrower,
                                     [](double a, double b) { return a <= b + 1e-8; }) &&
                  wider[0] < narrower[0]);
        }
      }
    }
  }

  void theBackupContracts() {
    Random random(2, {});
    for (uint32_t seed = 0; seed < 30; ++seed) {
      const Mdp mdp = randomMdp(6, 3, 4, Random(seed, {}));
      for (const Ambiguity& ambiguity : everyKind(random.uniform())) {
        std::array<Solution, 2> two = {Solution::start(mdp), Solution::start(mdp)};
        for (Solution& one : two)
          std::ranges::generate(one.values, [&] { return 5 * random.normal(); });
        const double before = distance(two[0].values, two[1].values);
        for (Solution& one : two) sweep({mdp, ambiguity, 0.8}, one);
        QVERIFY(distance(two[0].values, two[1].values) <= 0.8 * before + 1e-9);
      }
    }
  }

  void theCertifiedErrorHoldsOnHardProblems() {
    GridWorld maze;
    maze.resize(12, 12);
    maze.slip = 0.3;
    // A cycle, on which values swing instead of settling.
    const Mdp cycle = Mdp::fromRows({{0, 0, 1, 0, 1, 1}, {1, 0, 2, 0, 1, -3}, {2, 0, 0, 0, 1, 7}});
    for (const Mdp& mdp :
         {maze.mdp(), cycle, riverSwim().mdp, machineReplacement().mdp, inventory().mdp}) {
      for (const double gamma : {0.0, 0.5, 0.995}) {
        const Bellman bellman(mdp, {SetKind::L1, 0.3}, gamma);
        const List exact = solveFiniteHorizon(bellman, 7000).values;
        for (const double tolerance : {1.0, 1e-3, 1e-7}) {
          const Solution solution =
              solveInfiniteHorizon(bellman, Solution::start(mdp), {tolerance});
          QVERIFY(solution.error <= tolerance &&
                  distance(solution.values, exact) <= solution.error + 1e-10);
        }
      }
    }
  }

  void threadsDoNotChangeASolution() {
    const Mdp mdp = randomMdp(2000, 4, 10, Random(1, {}));
    std::array<List, 2> values;
    for (const int threads : {1, 2}) {
      withThreads(threads, [&] {
        values[threads - 1] =
            solveInfiniteHorizon({mdp, {SetKind::Entropy, 0.1}, 0.9}, Solution::start(mdp)).values;
      });
    }
    QCOMPARE(values[0], values[1]);
  }

  void aSharedBudgetMakesItPayToRandomise() {
    // Two fair coins. Nature can spoil one by 0.2, or each by 0.1.
    const Mdp coins = Mdp::fromRows(
        {{0, 0, 1, 0, 0.5, 1}, {0, 0, 2, 0, 0.5, 0}, {0, 1, 1, 0, 0.5, 1}, {0, 1, 2, 0, 0.5, 0}});
    const Bellman bellman(coins, {SetKind::L1, 0.4, Rectangularity::State}, 1);
    const Solution solution = solveFiniteHorizon(bellman, 1);
    QCOMPARE(solution.policy, (List{0.5, 0.5}));
    QCOMPARE(solution.values[0], 0.4);
    QCOMPARE(worstCaseValues(bellman, {1, 0}, 1)[0], 0.3);
  }

  void anEmptySetIsRefused() {
    VERIFY_CONTAINS(refusalOf([] { makeIntervalSet({0.6, 0.6}, {0.7, 0.7}); }), "empty");
    List worst(1);
    const SetPointer none = makeFiniteSet([](Numbers /*nominal*/) { return std::vector<List>(); });
    VERIFY_CONTAINS(refusalOf([&] { none->worstCase(List{1}, List{1}, worst); }), "empty");
  }

  void aSetSizedByTheDataKeepsItsPromise() {
    const Mdp truth = machineReplacement().mdp;
    const double best = solveInfiniteHorizon({truth, {}, 0.9}, Solution::start(truth)).values[0];
    for (const DataSet set : {DataSet::L1, DataSet::Interval, DataSet::Likelihood}) {
      for (const int samples : {5, 100, 10'000'000}) {
        int nominalBroken = 0;
        for (uint32_t seed = 0; seed < 40; ++seed) {
          Random random(seed, {});
          const Mdp estimate = estimateFrom(truth, samples, random);
          const Promise robust =
              planAndTry(estimate, ambiguityFor(truth, samples, {set}), truth, 0.9, 0);
          const Promise nominal = planAndTry(estimate, {}, truth, 0.9, 0);
          QVERIFY(robust.promised <= robust.earned && robust.earned <= best + 1e-5);
          if (samples > 1'000'000) VERIFY_NEAR(robust.promised, best, 0.05 * std::abs(best));
          nominalBroken += nominal.promised > nominal.earned ? 1 : 0;
        }
        QVERIFY(nominalBroken >= 10);
      }
    }
  }
};

QTEST_APPLESS_MAIN(SolverTest)
#include "solver_test.moc"
