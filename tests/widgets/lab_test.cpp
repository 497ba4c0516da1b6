// Drives the MDP lab in the real window.
#include <QSlider>

#include "core/project/project_file.h"
#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/figures/line_chart.h"
#include "widgets/lab/board.h"
#include "widgets/lab/nature_figure.h"

using namespace ballast;
using namespace ballast::test;

class LabTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("lab.toml");

  /// The board, once it shows the project as it is now.
  static const Board& board(const Workbench& bench, std::optional<int> iteration = {}) {
    return static_cast<const Board&>(
        *bench
             .cardWith("Values and policies",
                       [&](const Figure& figure) {
                         const Solved& solved = *static_cast<const Board&>(figure).solved;
                         return solved.settings == bench.session.project().lab &&
                                solved.iteration == iteration;
                       })
             ->figure());
  }

  static QPoint centreOf(const Workbench& bench, int state) {
    return board(bench).rectOf(view(bench)->figureArea(), 0, state).center().toPoint();
  }
  static FigureView* view(const Workbench& bench) {
    return bench.find<FigureView>({}, bench.find<Card>("Values and policies"));
  }

  static std::string actionAt(const Workbench& bench, int side, int state) {
    const Board& shown = board(bench);
    return shown.problem().actionName(
        likeliestPair(shown.problem().mdp, shown.solution(side).policy, state));
  }

 private Q_SLOTS:
  void initTestCase() { Workbench::prepareApplication(); }
  void init() { writeFile(toPath(project_), "[task]\nname = \"cartpole\"\n[lab]\nradius = 0\n"); }

  void paintDragAndSeeThePolicyChange() {
    Workbench bench(project_);
    bench.showPage(5);
    constexpr int kBesideTheCliff = 33;
    QCOMPARE(actionAt(bench, 1, kBesideTheCliff), "right");

    // One stroke paints a wall along the top, and is one step of undo.
    bench.click("Wall");
    QTest::mousePress(view(bench), Qt::LeftButton, {}, centreOf(bench, 2));
    for (const int state : {3, 4}) QTest::mouseMove(view(bench), centreOf(bench, state));
    QTest::mouseRelease(view(bench), Qt::LeftButton);
    QCOMPARE(bench.session.project().lab.grid.rows[0], "..###.....");
    QVERIFY(board(bench).problem().mdp.isTerminal(3));
    QCOMPARE(bench.session.document().undoStack().count(), 1);

    const QImage before = view(bench)->grab().toImage();
    auto* slider = bench.find<QSlider>("radiusSlider");
    QTest::mousePress(slider, Qt::LeftButton, {}, {8, slider->height() / 2});
    for (const int part : {6, 3})
      QTest::mouseMove(slider, {slider->width() / part, slider->height() / 2});
    QTest::mouseRelease(slider, Qt::LeftButton);
    const double radius = bench.session.project().lab.ambiguity.radius;
    QVERIFY(radius > 0.05 && bench.session.document().undoStack().count() == 2);
    QCOMPARE(actionAt(bench, 0, kBesideTheCliff), "right");
    QCOMPARE(actionAt(bench, 1, kBesideTheCliff), "up");
    QVERIFY(view(bench)->grab().toImage() != before);

    // Nature moves half the radius to the cliff.
    bench.click("Select");
    QTest::mouseClick(view(bench), Qt::LeftButton, {}, centreOf(bench, kBesideTheCliff + 1));
    const auto& nature =
        static_cast<const NatureFigure&>(*bench.find<Card>("Nature's move")->figure());
    QVERIFY(nature.outcomes.size() == 3 && nature.outcomes[2].name == "cliff" &&
            !nature.boundary.empty());
    QCOMPARE(nature.outcomes[2].worst, 0.005 + radius / 2);

    bench.choose("Save");
    QVERIFY(loadProject(toPath(project_)).lab == bench.session.project().lab);
  }

  void valueIterationCanBeSteppedThrough() {
    Workbench bench(project_);
    bench.showPage(5);
    bench.click("One iteration");
    // Above the goal: 0.99 of its reward, and two slips that cost a step.
    QCOMPARE(board(bench, 1).solution(0).values[39], 0.99 * 10 - 0.01);
    bench.click("Play the iterations");
    QVERIFY(board(bench, 3).solution(0).values[37] > 0);
    bench.click("solve");
    QVERIFY(board(bench).solution(1).error > 0);
  }

  void everyProblemSetAndExperimentIsDrawn() {
    Workbench bench(project_);
    bench.showPage(5);
    bench.type("radius", "0.2");
    for (int problem = 0; problem < 5; ++problem) {
      bench.find<QComboBox>("problem")->setCurrentIndex(problem);
      for (int kind = 0; kind < 7; ++kind) {
        bench.find<QComboBox>("ambiguity")->setCurrentIndex(kind);
        const Board& shown = board(bench);
        QVERIFY(shown.solution(1).values[shown.problem().start] <
                shown.solution(0).values[shown.problem().start]);
      }
      bench.find<QComboBox>("Experiment")->setCurrentIndex(problem);
      Workbench::settle();
      const Card* card = bench.find<Card>("Experiment");
      Workbench::waitFor([&] { return card->figure() != nullptr && !card->isOutOfDate(); },
                         "no experiment");
      QVERIFY(static_cast<const LineChart*>(card->figure())->curves.size() >= 2);
    }
  }

  void anMdpIsImportedSavedAndExported() {
    Workbench bench(project_);
    bench.showPage(5);
    const QString file = folder_.filePath("mdp.csv");
    writeFile(toPath(file),
              "idstatefrom;idaction;idstateto;probability;reward\n0;0;0;0,5;1\n0;0;1;0,4;0\n");
    Workbench::withFile(file, [&] { bench.click("importMdp"); });
    VERIFY_CONTAINS(bench.find<QLabel>("refusal")->text().toStdString(), "line 2");
    QVERIFY(!bench.window.isWindowModified());

    writeFile(toPath(file),
              "idstatefrom;idaction;idstateto;probability;reward\n0;0;0;0,5;1\n0;0;1;0,5;0\n");
    Workbench::withFile(file, [&] { bench.click("importMdp"); });
    VERIFY_NEAR(board(bench).solution(0).values[0], 0.5 / (1 - 0.95 * 0.5), 1e-6);
    Workbench::withFile(folder_.filePath("out"), [&] { bench.click("exportMdp"); });
    bench.choose("Save");
    QFile::remove(file);
    QCOMPARE(loadProject(toPath(project_)).lab.csv, contentOf(toPath(folder_.filePath("out.csv"))));
  }
};

QTEST_MAIN(LabTest)
#include "lab_test.moc"
