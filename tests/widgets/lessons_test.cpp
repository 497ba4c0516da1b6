// What each lesson says that the student will see, on several seeds; and the lessons in the window.
#include <QRadioButton>
#include <QRegularExpression>

#include "core/evaluate/recording.h"
#include "core/jobs/job.h"
#include "core/project/project_file.h"
#include "core/project/tables.h"
#include "core/tabular/dynamic_programming.h"
#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/lab/experiments.h"
#include "widgets/lessons/formula.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr int kSeeds = 4;

Project lessonProject(int number, const std::vector<std::string>& changes = {}) {
  return loadProject(
      sourcePath(loadLesson(builtInLessons()[number - 1]).projectFile().mid(2).toStdString()),
      changes);
}

double cellOf(const Results& results, int setup, int repeat, int cell, int sweep = 0) {
  return results.scores(setup, repeat, sweep)->at(cell).mean;
}

std::vector<double> curveOf(const ExperimentResult& result, const QString& name) {
  std::vector<double> values;
  for (const LineChart::Curve& curve : result.chart->curves) {
    for (const LineChart::Point& point : curve.points) {
      if (curve.name == name) values.push_back(point.y);
    }
  }
  return values;
}

}  // namespace

class LessonsTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  Results computed(int lesson, std::vector<std::string> changes = {}) const {
    changes.insert(changes.begin(), "seeds=" + std::to_string(kSeeds));
    Results results(lessonProject(lesson, changes));
    runJob(results, {PieceStore::Kind::Cache, toPath(folder_.path())}, {});
    return results;
  }

 private Q_SLOTS:
  void initTestCase() { Workbench::prepareApplication(); }

  void onlyTheShortPoleFalls() {
    const Results results = computed(1);
    const auto task = results.setups()[0].task;
    for (int repeat = 0; repeat < kSeeds; ++repeat) {
      QCOMPARE(cellOf(results, 0, repeat, 0), 200.0);
      for (const int from : {0, 60, 120}) {
        const auto stepsWith = [&](double length) {
          return Recording({task,
                            results.policy(0, repeat),
                            Engine::Ode,
                            {task->nominalValues()},
                            results.seedOf(repeat),
                            0,
                            {{from, valuesWith(*task, {{"length", length}})}}})
              .steps();
        };
        QCOMPARE(stepsWith(1), 200);
        QVERIFY(stepsWith(0.02) < from + 50);
      }
    }
  }

  void theRobustPathLeavesTheCliff() {
    const LabSettings lab = lessonProject(2).lab;
    const Problem cliff = problemOf(lab);
    const auto solved = [&](double radius) {
      return solveInfiniteHorizon({cliff.mdp, {SetKind::L1, radius}, lab.gamma},
                                  Solution::start(cliff.mdp));
    };
    const auto rowAtHalfway = [&](const Solution& solution) {
      int state = cliff.start;
      for (int step = 0; step < 20 && state % 10 != 5; ++step) {
        const auto move =
            GridWorld::kMoves[cliff.mdp.actionId[likeliestPair(cliff.mdp, solution.policy, state)]];
        state += move[0] + 10 * move[1];
      }
      return state / 10;
    };
    const Solution nominal = solved(lab.ambiguity.radius);
    QCOMPARE(rowAtHalfway(nominal), 3);
    for (const double radius : {0.25, 0.3, 0.35}) {
      const Solution robust = solved(radius);
      QVERIFY(rowAtHalfway(robust) < 3);
      for (int state = 0; state <= cliff.start; ++state)
        QVERIFY(robust.values[state] < nominal.values[state]);
    }
  }

  void theRobustPromiseIsKept() {
    for (const uint32_t seed : {1, 11, 21}) {
      const ExperimentResult sure =
          runExperiment(Experiment::FromData, lessonProject(3).lab, seed, {});
      const ExperimentResult even = runExperiment(
          Experiment::FromData, lessonProject(3, {"lab.data.confidence=0.5"}).lab, seed, {});
      QVERIFY(curveOf(sure, "nominal, promised").at(0) > curveOf(sure, "nominal, earned").at(0));
      const std::vector<double> before = curveOf(sure, "robust, promised");
      const std::vector<double> after = curveOf(even, "robust, promised");
      const std::vector<double> earned = curveOf(even, "robust, earned");
      for (size_t i = 0; i < after.size(); ++i) {
        constexpr double kSolverAccuracy = 2 * 25e-6;  // two solves, each to 1e-6 of the cliff
        QCOMPARE_LE(after[i], earned[i] + kSolverAccuracy);
        QCOMPARE_GE(after[i], before[i] - kSolverAccuracy);

        QVERIFY(after[i] - before[i] < 0.15 * (before.back() - before.front()));
      }
      // At the first point the plan never finds the goal, and promises no more.
      QVERIFY(earned.back() - after.back() < 0.2 * (earned[1] - after[1]));
    }
  }

  void aLargeProxyRadiusHasNoFixedPoint() {
    const auto run = [](const char* radius, uint32_t seed) {
      return runExperiment(Experiment::ModelFree,
                           lessonProject(4, {std::string("lab.learning.radius=") + radius}).lab,
                           seed, {});
    };
    for (const uint32_t seed : {1, 2, 3}) {
      const ExperimentResult small = run("0.005", seed);
      for (const QString side : {"nominal", "robust"})
        VERIFY_NEAR(curveOf(small, side).back(), curveOf(small, side + ", exact").at(0), 0.3);
      QVERIFY(curveOf(small, "robust").back() < curveOf(small, "nominal").back());
      QVERIFY(curveOf(run("0.01", seed), "robust").back() < curveOf(small, "robust").back());
      const ExperimentResult large = run("0.5", seed);
      QVERIFY(curveOf(large, "robust").empty() && !large.note.isEmpty());
    }
  }

  void theWorstCaseLosesToRandomisation() {
    const Results before = computed(5);
    const Results after = computed(5, {"agent.Yours.robustness=robust"});
    for (int repeat = 0; repeat < kSeeds; ++repeat) {
      QVERIFY(cellOf(before, 1, repeat, 0) < 50);
      for (int cell = 0; cell < 7; ++cell) {
        QVERIFY(cellOf(after, 0, repeat, cell) > 170);
        QVERIFY(cellOf(after, 1, repeat, cell) < cellOf(after, 0, repeat, cell));
      }
      QVERIFY(cellOf(after, 1, repeat, 4) < 180);
    }
  }

  void softRobustnessWinsMuchBack() {
    // About four seeds in ten fall short, so it takes a dozen to be sure of seeing both kinds.
    constexpr int kDozen = 12;
    const Results before = computed(6);
    const Results after =
        computed(6, {"agent.Cautious.robustness=soft-robust", "seeds=" + std::to_string(kDozen)});
    for (int repeat = 0; repeat < kSeeds; ++repeat) {
      QVERIFY(before.training(1, repeat)->curve.back().score <
              0.75 * before.training(0, repeat)->curve.back().score.value_or(0));
      QVERIFY(cellOf(before, 1, repeat, 2) < 180);
      QVERIFY(cellOf(after, 1, repeat, 2) > 1.5 * cellOf(before, 1, repeat, 2));
    }
    int behind = 0;
    for (int repeat = 0; repeat < kDozen; ++repeat) {
      behind += cellOf(after, 1, repeat, 2) < cellOf(after, 0, repeat, 2) ? 1 : 0;
    }
    QVERIFY(behind > 0 && behind < kDozen);
  }

  void aDelayCostsTheShortPoles() {
    for (const char* seed : {"seed=1", "seed=3"}) {
      const Results before = computed(7, {"seeds=2", seed});
      const Results after = computed(7, {"seeds=2", seed, "task.gap.action_delay=0.08"});
      const auto ratios = [](const Results& results) {
        return transferResult(results, 0, results.project().transfers[0])
            .value_or(TransferResult{});
      };
      QVERIFY(ratios(before).ratio > 0.9 && ratios(before).normalizedRatio > 0.9);
      VERIFY_NEAR(ratios(after).ratio.value_or(0), 0.5, 0.1);
      QVERIFY(ratios(after).normalizedRatio.value_or(1) < ratios(after).ratio);
      for (int repeat = 0; repeat < 2; ++repeat) {
        for (int cell = 0; cell < 6; ++cell)
          QVERIFY(cell < 3 ? cellOf(after, 0, repeat, cell, 1) < 30
                           : cellOf(after, 0, repeat, cell, 1) > 195);
      }
    }
  }

  void moreSeedsSpreadTheTicksAndShrinkTheBar() {
    int halved = 0;
    for (const int first : {1, 33, 65, 97, 129}) {
      const std::vector<double> all =
          computed(8, {"seeds=32", "seed=" + std::to_string(first)}).gridMeans(0, 0);
      const auto width = [](std::span<const double> sample) {
        const Range interval = estimateOf(sample).interval.value_or(Range{});
        return interval.high - interval.low;
      };
      QVERIFY(std::ranges::max(all) - std::ranges::min(all) > 20);
      const bool shrinks = width(all) < width(std::span(all).first(4)) / 2;
      QVERIFY(shrinks || first != 1);
      halved += shrinks ? 1 : 0;
    }
    QVERIFY(halved >= 3);
  }

  void everyLessonLeadsToItsControl_data() {
    QTest::addColumn<int>("number");
    for (int number = 1; number <= 8; ++number) QTest::addRow("%d", number) << number;
  }
  void everyLessonLeadsToItsControl() {
    QFETCH(int, number);
    Workbench bench(qt(sourcePath("projects/lessons/2-natures-move.toml")));
    bench.showPage(6);
    bench.click(QString("lesson%1").arg(number));
    auto* panel = bench.find<LessonPanel>();
    const Lesson& lesson = panel->lesson();
    Workbench::waitFor([&] { return bench.session.results().missing().empty(); },
                       "the lesson did not compute");
    Workbench::settle();
    for (const QString& view : qt(lesson.views).split(", "))
      QVERIFY2(bench.window.findChild<QWidget*>(view) != nullptr, qPrintable(view));
    for (size_t step = 0; step < lesson.steps.size(); ++step) {
      QVERIFY(
          !bench.find<QTextBrowser>()->toPlainText().contains(QRegularExpression(R"([$\\\[])")));
      if (step == 1) bench.find<QRadioButton>()->click();
      if (step == 2) QCOMPARE(bench.window.focusWidget()->objectName(), qt(lesson.control));
      bench.click("lessonNext");
    }
    QCOMPARE(bench.window.size(), QSize(1366, 768));
    QCOMPARE(lesson.nextFile().isEmpty(), number == 8);
    if (number == 8) return;
    bench.click("nextLesson");
    QCOMPARE(panel->lesson().file, builtInLessons()[number]);
  }

  void theTenthLessonFollowsTheNinth() {
    const QTemporaryDir course;
    for (const QString name : {"week 1", "week 9", "week 10"}) {
      for (const QString ending : {".md", ".toml"})
        writeFile(toPath(course.filePath(name + ending)), "");
    }
    QCOMPARE(Lesson{course.filePath("week 1.md")}.nextFile(), course.filePath("week 9.md"));
    QCOMPARE(Lesson{course.filePath("week 9.md")}.nextFile(), course.filePath("week 10.md"));
  }

  void dollarsThatAreNoFormulaStayText() {
    LessonPanel panel;
    panel.start({.steps = {{"S", "Pay $5 or $10, see `$A$`, $x$ and $$ y $$."}}});
    QCOMPARE(panel.findChild<QTextBrowser*>()->toPlainText(),
             QString("Pay $5 or $10, see $A$, %1 and %1.")
                 .arg(QChar(QChar::ObjectReplacementCharacter)));
  }

  void aLecturersFileReadsAsWindowsSavesIt() {
    const QString file = folder_.filePath("Übung 1.md");
    writeFile(toPath(file),
              "\xEF\xBB\xBF\r\n+++\r\npage = \"Debug\"\r\n+++ \r\n# Größe\r\nFirst\r\n## Ask\r\n* "
              "[ ] a\r\n* [X] b\r\n");
    const Lesson lesson = loadLesson(file);
    QVERIFY(lesson.title == "Größe" && lesson.page == "Debug" && lesson.steps.size() == 2);
    QVERIFY(lesson.steps[1].answers == QStringList({"a", "b"}) && lesson.steps[1].rightAnswer == 1);
    writeFile(toPath(file), "# T\n## S\n```\n## a comment in code\n- [ ] x\n```\n## U");
    QVERIFY(loadLesson(file).steps.size() == 2 && loadLesson(file).steps[0].answers.empty());
    writeFile(toPath(file), "#\u00a0T\r ##\tS\r+ [] a\r-\u00a0[\u00a0] b\r- [x] c");
    QCOMPARE(loadLesson(file).steps.at(0).answers, QStringList({"a", "b", "c"}));
    QCOMPARE(loadLesson(file).steps.at(0).rightAnswer, 2);
    writeFile(toPath(file), "# Gr\xF6sse\n## S");
    VERIFY_CONTAINS(refusalOf([&] { loadLesson(file); }), "UTF-8");
    writeFile(toPath(file), "+++\n\npages = 1\n+++\n# T\n## S");
    VERIFY_CONTAINS(refusalOf([&] { loadLesson(file); }), "line 3");
    VERIFY_CONTAINS(refusalOf([] { typeset("\\oops", 12, Qt::black, true, 1); }), "\\oops");
    QVERIFY(typeset("\\frac{a}{b}", 20, Qt::black, true, 1).height() >
            1.5 * typeset("a/b", 20, Qt::black, true, 1).height());
  }
};

QTEST_MAIN(LessonsTest)
#include "lessons_test.moc"
