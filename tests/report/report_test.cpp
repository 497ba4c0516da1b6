// The report's tables, on made-up scores whose answers can be worked out by hand.
#include "core/project/project_file.h"
#include "core/report/report_tables.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr const char* kStudy = R"(seeds = 6
thesis_tables = true
task.name = "cartpole"
agent = [{ name = "PPO" }, { name = "DR", robustness = "randomized", uncertainty.mass = {} }]
sweep = [{ name = "system" }, { name = "bullet", engine = "bullet" },
         { name = "noise", x.over = "observation_noise", y.over = "action_noise" }]
vary = [{ over = "agent.uncertainty.*.spread", values = [0.1, 0.4] }])";
enum { kPpo, kNarrow, kWide, kRandom };
enum { kSystem, kBullet, kNoise };

/// Every cell of each piece has `score(piece)`, except the first ten, which are 10 lower.
Results resultsWith(const std::function<double(Piece)>& score,
                    const std::vector<std::string>& overrides = {}) {
  Results results(parseProject(kStudy, {.overrides = overrides}));
  for (const Piece piece : results.pieces()) {
    if (piece.isTraining()) continue;
    Scores cells(100, {score(piece) + 1});
    std::fill_n(cells.begin(), 10, CellScore{score(piece) - 9});
    results.set(piece, std::make_shared<PieceContent>(cells));
  }
  return results;
}

std::vector<CsvRow> rowsOf(const TextTable& table) { return parseCsv(toCsv(table.exact)); }

}  // namespace

class ReportTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theBestSpreadIsNotReportedOnTheSeedsThatChoseIt() {
    // The wide spread is lucky on the two choosing seeds, and worse on all the others.
    const Results results = resultsWith([](Piece piece) {
      if (piece.setup == kWide) return piece.repeat < 2 ? 190.0 : 90.0 + piece.repeat;
      return piece.setup == kNarrow ? 150.0 : 100.0;
    });
    const CsvRow row = rowsOf(comparisonTable(results, 0, kSystem)).at(0);
    QCOMPARE(row.at("a"), "DR (spread 0.4)");
    QVERIFY(row("seeds") == 4 && row("probability") == 0 && row.at("verdict") == "worse");
    QCOMPARE(row("difference"), -6.5);
  }

  void overlappingAgentsCannotBeToldApart() {
    const auto noisy = [](Piece piece) {
      return piece.setup == kPpo ? 100.0 : 101.0 + (piece.repeat % 2 == 0 ? 20 : -20);
    };
    QCOMPARE(rowsOf(comparisonTable(resultsWith(noisy), 0, kSystem)).at(0).at("verdict"),
             "cannot be told apart");
    const TextTable single = studyTable(resultsWith(noisy, {"seeds=1"}), 0, kSystem);
    QCOMPARE(single.rows.at(0), (std::vector<std::string>{"PPO", "1", "100.0", "", "100.0"}));
  }

  void theRobustnessScoreFollowsItsFormula() {
    const Results results = resultsWith([](Piece piece) {
      return piece.setup == kRandom ? std::array{60.0, 100.0, 20.0}[piece.sweep]
                                    : std::array{130.0, 125.0, 200.0}[piece.sweep];
    });
    const CsvRow row = rowsOf(scoreTable(results, 0)).at(0);
    QVERIFY(row("reference") == 200 && row("system") == 0.5 && row("transfer") == 0.25 &&
            row("noise") == 1);
    QCOMPARE(row("score"), 1.75 / 3);
    QCOMPARE(row("worst_tenth"), (70.0 / 149 + 25.0 / 109 + 180.0 / 189) / 3);
    QCOMPARE(rowsOf(overallTable(results)).at(1)("iqm"), 1.75 / 3);
  }

  void theThesissRatioDividesByPlainPpo() {
    // Its own figures must give its own table 6.4.
    const Results results = resultsWith([](Piece piece) {
      if (piece.setup == kPpo) return piece.sweep == kBullet ? 50.45 : 102.22;
      return piece.sweep == kBullet ? 91.13 : 105.26;
    });
    const std::vector<TextTable> tables = thesisTables(results);
    QCOMPARE(tables.size(), 4);
    QCOMPARE(tables[3].header, (std::vector<std::string>{"Method", "CartPole system"}));
    QCOMPARE(rowsOf(tables[3]).size(), 2);
    for (const CsvRow& row : rowsOf(tables[3])) VERIFY_NEAR(row("mean"), row("published"), 0.005);
    for (const CsvRow& row : rowsOf(tables[0])) VERIFY_NEAR(row("mean"), row("published"), 1e-9);
  }

  void namesStayTextInLatex() {
    const std::string latex = toLatex(
        {.title = "t", .header = {"a_b & 50%", "=1+1"}, .rows = {{"[<b>x", "\\input{../x} $#~^"}}});
    VERIFY_CONTAINS(latex, R"(a\_b \& 50\% & =1+1 \\)");
    VERIFY_CONTAINS(
        latex,
        R"({[}\textless{}b\textgreater{}x & \textbackslash{}input\{../x\} \$\#\textasciitilde{}\textasciicircum{} \\)");
  }
};

QTEST_APPLESS_MAIN(ReportTest)
#include "report_test.moc"
