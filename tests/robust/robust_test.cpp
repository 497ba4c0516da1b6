#include <set>

#include "core/robust/model_set.h"
#include "core/robust/robustness.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;
using Kind = Distribution::Kind;

namespace {

constexpr Range kValid = {1e-4, 1e4};

std::vector<Distribution> continuousKinds() {
  return {{.kind = Kind::Uniform, .spread = 0.4},
          {.kind = Kind::LogUniform, .absolute = true, .low = 0.05, .high = 20},
          {.kind = Kind::Gaussian, .sigma = 0.1},
          {.kind = Kind::Gaussian, .sigma = 2},
          {.kind = Kind::LogNormal, .sigma = 0.5}};
}

}  // namespace

Nature natureWith(Backup backup, double share, std::vector<double> weights = {}) {
  return {backup, share, std::move(weights)};
}

class RobustTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void quantilesMatchTheTables() {
    const std::vector<Distribution> kinds = continuousKinds();
    VERIFY_NEAR(Density(kinds[0], 2, kValid).quantile(0.25), 1.6, 1e-12);
    VERIFY_NEAR(Density(kinds[1], 2, kValid).quantile(0.5), 1, 1e-12);
    VERIFY_NEAR(Density(kinds[2], 2, kValid).quantile(0.975), 2 * (1 + 0.1 * 1.959963985), 1e-8);
    VERIFY_NEAR(Density(kinds[4], 2, kValid).quantile(0.975), 2 * std::exp(0.5 * 1.959963985),
                1e-8);
  }

  void theDensityIsTheSlopeOfTheDistribution() {
    for (const Distribution& distribution : continuousKinds()) {
      const Density density(distribution, 2, kValid);
      for (const double share : {0.05, 0.3, 0.5, 0.9}) {
        const double width = density.quantile(share + 1e-6) - density.quantile(share - 1e-6);
        VERIFY_NEAR(density.at(density.quantile(share)) * width / 2e-6, 1, 1e-5);
      }
    }
  }

  void drawsStayValidAndDoNotPileUp() {
    for (const Distribution& distribution : continuousKinds()) {
      std::set<double> distinct;
      for (const auto& model :
           drawModels({{1, Density(distribution, 2, kValid)}}, {7, 2}, 10'000, Random(1, {}))) {
        QVERIFY(model[0] == 7 && kValid.contains(model[1]));
        distinct.insert(model[1]);
      }
      QCOMPARE(distinct.size(), 10'000);
    }
  }

  void everySliceOfEveryParameterGetsOneModel() {
    const Density density({.absolute = true, .low = 1, .high = 17}, 2, kValid);
    const auto models = drawModels({{0, density}, {1, density}}, {2, 2}, 16, Random(5, {}));
    std::array<std::set<int>, 2> slices;
    int onDiagonal = 0;
    for (const auto& model : models) {
      for (const int i : {0, 1}) slices[i].insert(static_cast<int>(model[i]));
      onDiagonal += static_cast<int>(model[0]) == static_cast<int>(model[1]) ? 1 : 0;
    }
    QVERIFY(slices[0].size() == 16 && slices[1].size() == 16 && onDiagonal < 8);
  }

  void fewCombinationsAreEachTakenOnceInTheGivenOrder() {
    const Density list({.kind = Kind::Values, .values = {3, 1}}, 2, kValid);
    const Density fixed({.spread = 0}, 5, kValid);
    QCOMPARE(drawModels({{0, list}, {1, fixed}, {2, list}}, {2, 5, 2}, 16, Random(1, {})),
             (std::vector<std::vector<double>>{{3, 5, 3}, {3, 5, 1}, {1, 5, 3}, {1, 5, 1}}));
  }

  void aSpreadThatReachesZeroIsRefused() {
    VERIFY_CONTAINS(refusalOf([] { Density({.spread = 1}, 0.1, kValid); }),
                    "spread: 1 reaches from 0");
    VERIFY_CONTAINS(refusalOf([] { Density({}, 0, {0, 1}); }), "low and high");
    VERIFY_CONTAINS(refusalOf([] { Density({.absolute = true, .low = 2, .high = 1}, 1, kValid); }),
                    "high");
  }

  void backupsMatchAHandCalculation() {
    std::vector<double> returns = {4, 1, 10, 2};
    QCOMPARE(natureWith(Backup::Minimum, 1).value(returns), 1.0);
    QCOMPARE(natureWith(Backup::Mean, 0.5).value(returns), 4.25);
    QCOMPARE(natureWith(Backup::MeanOfWorstShare, 0.5).value(returns), 1.5);
    // 2.5 models: all of the two worst, and half of the third.
    QCOMPARE(natureWith(Backup::MeanOfWorstShare, 0.625).value(returns), (1 + 2 + 0.5 * 4) / 2.5);
    const Nature weighted = natureWith(Backup::MeanOfWorstShare, 0.5, {3, 1, 4, 2});
    QCOMPARE(weighted.value(returns), (1 * 1 + 2 * 2 + 2 * 4) / 5.0);
    QCOMPARE(weighted.shares(returns), (std::vector{0.4, 0.2, 0.0, 0.4}));
    QCOMPARE(pessimisticReturn(10, 2, 0.25), 8.0);
  }

  void dirichletWeightsHaveTheRightMoments() {
    const RobustnessSettings settings = {
        .kind = Robustness::SoftRobust, .weighting = Weighting::Dirichlet, .concentration = 2};
    double mean = 0;
    double square = 0;
    for (int seed = 0; seed < 20'000; ++seed) {
      const double first = natureOf(settings, 5, seed).value(std::vector<double>{1, 0, 0, 0, 0});
      mean += first / 20'000;
      square += first * first / 20'000;
    }
    // The first weight is Beta(2, 8).
    VERIFY_NEAR(mean, 0.2, 0.003);
    VERIFY_NEAR(square - mean * mean, 0.2 * 0.8 / 11, 0.0006);
  }

  void theMinimumIsBelowCvarIsBelowTheMean() {
    Random random(3, {});
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> returns(1 + random.below(20));
      for (double& value : returns) value = 100 * random.normal();
      const double share = random.uniform();
      const std::vector<double> weights =
          natureOf({.kind = Robustness::Cvar,
                    .weighting = trial % 2 == 0 ? Weighting::Uniform : Weighting::Dirichlet},
                   returns.size(), trial)
              .weights;
      const double cvar = natureWith(Backup::MeanOfWorstShare, share, weights).value(returns);
      QVERIFY(natureWith(Backup::Minimum, share, weights).value(returns) <= cvar + 1e-9);
      QVERIFY(cvar <= natureWith(Backup::Mean, share, weights).value(returns) + 1e-9);
    }
  }
};

QTEST_APPLESS_MAIN(RobustTest)
#include "robust_test.moc"
