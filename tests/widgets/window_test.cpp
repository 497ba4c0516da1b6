// Drives the real window, with its real worker process.

#include <QClipboard>
#include <QProcess>
#include <QTableWidget>
#include <QTreeWidget>
#include <csignal>

#include "core/project/project_file.h"
#include "core/project/run_folder.h"
#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/forms/density_view.h"
#include "widgets/scene/scene_views.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr const char* kProject = R"(title = "Loop"
seeds = 2
[task]
name = "cartpole"
[[agent]]
name = "PPO"
ppo.iterations = 12
[[agent]]
name = "<b>DR & co"
robustness = "randomized"
ppo.iterations = 12
uncertainty.pole_mass = { spread = 0.2 }
[[sweep]]
name = "system"
episodes = 8
x = { over = "pole_mass", values = [20, 0.1, 5] }
y = { over = "pole_half_length", values = [0.1, 0.5, 1] }
)";

bool isCurrent(const Figure& figure) { return !figure.outOfDate; }
bool isOutOfDate(const Figure& figure) { return figure.outOfDate; }

/// How many rows of pixels hold the first agent's blue, which only the pole has.
int poleHeight(QWidget* view) {
  const QImage picture = view->grab().toImage();
  int rows = 0;
  for (int y = 0; y < picture.height(); ++y) {
    bool any = false;
    for (int x = 0; x < picture.width(); ++x) {
      const QColor colour = picture.pixelColor(x, y);
      any = any || (colour.hsvSaturation() > 150 &&
                    std::abs(colour.hsvHue() - agentColour(0).hsvHue()) < 10);
    }
    rows += any ? 1 : 0;
  }
  return rows;
}

void selectInTree(const Workbench& bench, const QString& text) {
  auto* tree = bench.find<QTreeWidget>();
  const QTreeWidgetItem* item =
      tree->findItems(text, Qt::MatchExactly | Qt::MatchRecursive).value(0);
  QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualItemRect(item).center());
}

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("loop.toml");

  std::vector<CsvRow> exportedCsv(const Workbench& bench, const Card* card, const QString& name) {
    Workbench::withFile(folder_.filePath(name), [&] { bench.choose("Save as CSV", card); });
    return parseCsv(contentOf(toPath(folder_.filePath(name + ".csv"))));
  }

  static void dragSpreadTo(const Workbench& bench, double spread) {
    auto* density = bench.find<DensityView>();
    const QPointF centre = (density->handle(0) + density->handle(1)) / 2;
    const QPointF grip = density->handle(1);
    QTest::mousePress(density, Qt::LeftButton, {}, grip.toPoint());
    for (const double reached : {0.3, spread}) {
      QTest::mouseMove(density, (centre + (grip - centre) * reached / 0.2).toPoint());
    }
    QTest::mouseRelease(density, Qt::LeftButton);
  }

 private Q_SLOTS:
  void initTestCase() { Workbench::prepareApplication(); }
  void init() { writeFile(toPath(project_), kProject); }

  void theWholeLoop() {
    Workbench bench(project_);
    const auto spread = [&] {
      return bench.session.project().agents[1].robustness.uncertainty.at("pole_mass").spread;
    };

    // Edit a distribution. One drag is one step of undo.
    selectInTree(bench, "<b>DR & co");
    dragSpreadTo(bench, 0.6);
    const double widened = spread();
    VERIFY_NEAR(widened, 0.6, 0.011);
    bench.choose("Undo");
    QCOMPARE(spread(), 0.2);
    bench.choose("Redo");

    // Add a transfer, then train and sweep.
    bench.showPage(2);
    QTest::mouseClick(bench.find<QPushButton>({}, bench.find<Card>("Transfer")), Qt::LeftButton);
    bench.click("run");
    QVERIFY(bench.find<QPushButton>("cancel")->isEnabled());
    bench.finishJobs();
    const std::vector<CsvRow> ratios =
        exportedCsv(bench, bench.cardWith("Transfer ratios", isCurrent), "ratios");

    // Click a cell: the second agent's heaviest and shortest pole.
    bench.showPage(1);
    const Card* maps = bench.cardWith("Heat maps", isCurrent);
    bench.clickCell(maps, {1, 2, 0});
    const Playback& playback = bench.find<ScenePanel>()->playback();
    QCOMPARE(playback.shot().moment.model->links[1].mass, 20.0);
    QCOMPARE(playback.shot().moment.model->links[1].length(), 0.2);
    QVERIFY(playback.hasPolicy() && playback.shot().ghost);

    // Export, and save.
    const std::vector<CsvRow> cells = exportedCsv(bench, maps, "cells");
    Workbench::withFile(folder_.filePath("maps"), [&] { bench.choose("Save as PNG", maps); });
    QCOMPARE(QImage(folder_.filePath("maps.png")).size(), defaultPixels(*maps->figure()));
    bench.find<QComboBox>("View")->setCurrentIndex(1);
    const auto isDifference = [](const Figure& figure) {
      return static_cast<const HeatMap&>(figure).isDifference;
    };
    const std::vector<CsvRow> differences =
        exportedCsv(bench, bench.cardWith("Heat maps", isDifference), "difference");
    bench.choose("Save");
    QVERIFY(!bench.window.isWindowModified());

    // The command line, with no window watching, gives the very same numbers from the saved file.
    const QString run = folder_.filePath("run");
    QCOMPARE(QProcess::execute(BALLAST_CLI, {"run", project_, "--out", run, "--threads", "1"}), 0);
    std::map<std::tuple<std::string, double, double>, double> expected;
    for (const CsvRow& row : parseCsv(contentOf(toPath(run + "/cells.csv")))) {
      if (row.at("sweep") == "system")
        expected[{row.at("agent"), row("x"), row("y")}] += row("mean") / 2;
    }
    QCOMPARE(cells.size(), 18);
    for (size_t i = 0; i < cells.size(); ++i) {
      QVERIFY(cells[i]("mean") == expected.at({cells[i].at("map"), cells[i]("Pole mass (kg)"),
                                               cells[i]("Pole half-length (m)")}));
      if (i < 9) QVERIFY(differences[i]("difference") == cells[9 + i]("mean") - cells[i]("mean"));
    }
    const std::vector<CsvRow> transfer = parseCsv(contentOf(toPath(run + "/transfer.csv")));
    QCOMPARE(ratios.size(), 2);
    for (const char* column :
         {"agent", "source_mean", "target_mean", "ratio", "normalized_ratio"}) {
      QCOMPARE(ratios[1].at(column), transfer[1].at(column));
    }
    const Results stored = openRunFolder(toPath(run));
    QVERIFY(
        std::ranges::equal(stored.training(1, 1)->policy.network.parameters(),
                           bench.session.results().training(1, 1)->policy.network.parameters()));

    // Reopen: the edit is there, and so are the results, with no job.
    bench.choose("New");
    QVERIFY(bench.session.project().agents.empty());
    Workbench::withFile(project_, [&] { bench.choose("Open…"); });
    QCOMPARE(spread(), widened);
    QTRY_VERIFY(bench.session.results().missing().empty());

    const Workbench other(run);
    QTRY_VERIFY(other.session.project().title == "Loop" &&
                other.session.results().missing().empty());
  }

  void aStudyIsAddedRunAndExported() {
    Workbench bench(project_);
    bench.showPage(3);
    QTest::mouseClick(bench.find<QPushButton>({}, bench.find<Card>("Study")), Qt::LeftButton);
    bench.type("values", "[0.4, 0.1]");
    QCOMPARE(bench.session.results().listed().size(), 3);
    bench.click("run");
    bench.finishJobs();

    // Plain PPO is a level line, and the other agent has a point for each spread.
    const std::vector<CsvRow> points =
        exportedCsv(bench, bench.cardWith("Study", isCurrent), "study");
    QCOMPARE(points.size(), 4);
    QVERIFY(points[0]("mean") == points[1]("mean") && points[3]("spread") == 0.4);
    QVERIFY(points[3]("mean") == bench.session.results().estimate(1, 0).value().mean);
    // Of two seeds, one chooses the spread, and the other alone cannot show a difference.
    const Card* comparison = bench.cardWith("Comparison", isCurrent);
    QCOMPARE(exportedCsv(bench, comparison, "pairs")[0].at("verdict"), "one seed cannot tell");
    Workbench::withFile(folder_.filePath("pairs"),
                        [&] { bench.choose("Save as LaTeX", comparison); });
    VERIFY_CONTAINS(contentOf(toPath(folder_.filePath("pairs.tex"))),
                    R"(\textless{}b\textgreater{}DR \& co)");
    bench.choose("Copy", comparison);
    QVERIFY(!QApplication::clipboard()->image().isNull() &&
            QApplication::clipboard()->text().contains("verdict"));

    selectInTree(bench, "<b>DR & co");
    bench.find<QComboBox>("Variant")->setCurrentIndex(1);
    QCOMPARE(bench.session.results().setups()[bench.session.selection().setup].agent.name,
             "<b>DR & co (spread 0.1)");
    Workbench::withFile(folder_.filePath("report"), [&] { bench.choose("Export a report"); });
    QVERIFY(QFileInfo(folder_.filePath("report.pdf")).size() > 20'000);
  }

  void doublingThePoleDoublesItOnScreen() {
    Workbench bench(project_);

    auto* scene = bench.find<ScenePanel>();
    const Card* map = bench.cardWith("Heat map", isCurrent);
    const Camera camera;
    std::array<std::vector<double>, 2> heights;
    for (const int row : {1, 2}) {
      bench.clickCell(map, {0, 0, row});
      heights[0].push_back(poleHeight(scene->view()));
      const Stage stage = stageOf(scene->playback().shot(), agentColour(0));
      const std::unique_ptr<QWidget> flat(makeFlatView(stage, camera));
      QVERIFY(std::unique_ptr<QWidget>(makeOpenGlView(stage, camera)) != nullptr);
      flat->resize(600, 400);
      heights[1].push_back(poleHeight(flat.get()));
    }
    for (const std::vector<double>& view : heights) {
      QVERIFY(view[0] > 50);
      VERIFY_NEAR(view[1] / view[0], 2, 0.15);
    }
  }

  void anEditMarksResultsOutOfDateAndUndoRestoresThem() {
    Workbench bench(project_);
    selectInTree(bench, "<b>DR & co");
    bench.click("trainOne");
    bench.finishJobs();
    QVERIFY(bench.session.results().has({1, 1, 0}) && !bench.session.results().has({0, 0}));
    bench.type("spread", "30 %");
    for (const char* card : {"Heat map", "Learning curves", "Scores"})
      bench.cardWith(card, isOutOfDate);
    QVERIFY(!bench.session.results().has({1, 0}));
    bench.choose("Undo");
    for (const char* card : {"Heat map", "Learning curves", "Scores"})
      bench.cardWith(card, isCurrent);
    QVERIFY(bench.session.results().has({1, 1, 0}) && !bench.session.worker().isBusy());
  }

  void aRunFromAnotherMachineKeepsItsOwnPolicies() {
    Workbench bench(project_);
    bench.click("run");
    bench.finishJobs();
    // Other vector instructions give other weights for the same settings. These always push left.
    const Results local = bench.session.results();
    Results elsewhere(local.project());
    Training other = *local.training(0, 0);
    other.policy.network.scaleOutputs(0);
    elsewhere.set({0, 0}, std::make_shared<const PieceContent>(other));
    const QString run = folder_.filePath("from the cluster");
    exportRunFolder(elsewhere, toPath(run));

    bench.window.start(run);
    Workbench::waitFor([&] { return bench.session.document().file().empty(); }, "it did not open");
    bench.click("run");
    bench.finishJobs();
    const Setup& setup = local.setups()[0];
    const double expected =
        gridMean(runSweep(*setup.task, other.policy, setup.sweeps[0], {local.seedOf(0)}));
    QVERIFY(expected != gridMean(*local.scores(0, 0, 0)));
    QCOMPARE(gridMean(*bench.session.results().scores(0, 0, 0)), expected);

    bench.window.start(project_);
    Workbench::waitFor([&] { return bench.session.results().missing().empty(); }, "no cache");
    QCOMPARE(bench.session.results().gridMeans(0, 0), local.gridMeans(0, 0));
  }

  void badInputIsRefusedAndChangesNothing() {
    Workbench bench(project_);
    selectInTree(bench, "<b>DR & co");
    const Project before = bench.session.project();
    for (const auto& [field, text, message] : {std::tuple("spread", "1", "must stay between"),
                                               {"spread", "nan", "Spread"},
                                               {"spread", "0,3", "point"},
                                               {"name", "PPO", "two agents"}}) {
      bench.type(field, text);
      VERIFY_CONTAINS(bench.find<QLabel>("refusal")->text().toStdString(), message);
      QVERIFY(bench.session.project() == before && bench.find<QLineEdit>(field)->text() != text);
    }
    dragSpreadTo(bench, 5);
    QCOMPARE(bench.session.project().agents[1].robustness.uncertainty.at("pole_mass").spread, 0.95);

    bench.choose("Undo");
    writeFile(toPath(folder_.filePath("bad.toml")), "\n\nsedes = 1");
    Workbench::withFile(folder_.filePath("bad.toml"), [&] { bench.choose("Open…"); });
    VERIFY_CONTAINS(bench.find<QMessageBox>()->text().toStdString(), "line 3: sedes");
    QVERIFY(bench.session.project() == before);
  }

  void aFileIsReplacedOnlyWithConsent() {
    const Workbench bench(project_);
    const std::filesystem::path notes = toPath(folder_.filePath("notes.toml"));
    writeFile(notes, "mine");
    for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
      bool asked = false;
      Workbench::answering(
          [&](QDialog* dialog) {
            if (auto* question = qobject_cast<QMessageBox*>(dialog)) {
              asked = true;
              return question->button(answer)->click();
            }
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(folder_.filePath("notes"));
            asked ? dialog->reject() : dialog->accept();
          },
          [&] { bench.choose("Save as…"); });
      QVERIFY(asked);
      QCOMPARE(contentOf(notes) == "mine", answer == QMessageBox::No);
    }
  }

  void closingAsksAboutUnsavedChanges() {
    Workbench bench(project_);
    bench.type("name", "Renamed");
    const auto close = [&](QMessageBox::StandardButton answer) {
      Workbench::answering(
          [&](QDialog* dialog) { static_cast<QMessageBox*>(dialog)->button(answer)->click(); },
          [&] { bench.window.close(); });
    };
    close(QMessageBox::Cancel);
    QVERIFY(bench.window.isVisible());
    QCOMPARE(contentOf(toPath(project_)), kProject);
    close(QMessageBox::Save);
    QVERIFY(!bench.window.isVisible());
    QCOMPARE(loadProject(toPath(project_)).agents[0].name, "Renamed");
  }

  void aKilledWorkerIsReplacedAndTheJobFinishes() {
    Workbench bench(project_);
    bench.click("run");
    Workbench::waitFor([&] { return bench.session.trainingSoFar(0, 0) != nullptr; },
                       "no training began");
    const qint64 first = bench.session.worker().processId();
    QCOMPARE(::kill(static_cast<pid_t>(first), SIGKILL), 0);
    bench.finishJobs();
    QVERIFY(bench.session.results().missing().empty());
    QVERIFY(bench.session.worker().processId() > 0 && bench.session.worker().processId() != first);
  }

  void theFirstLaunchBalancesAndCancelStopsIt() {
    Workbench bench;
    QCOMPARE(bench.window.width(), 1366);
    const auto* scene = bench.find<ScenePanel>();
    Workbench::waitFor([&] { return scene->playback().episode().steps(0) > 100; },
                       "the pole did not balance");
    bench.click("cancel");
    bench.finishJobs();
    QVERIFY(!bench.session.results().missing().empty());
    QVERIFY(!bench.window.isWindowModified());
  }

  void noChangeOfPageWidensTheWindow() {
    Workbench bench;
    bench.click("cancel");
    const int pages = bench.find<QTabBar>()->count();
    auto* tabs = bench.find<QTabBar>();
    for (int from = 0; from < pages; ++from) {
      for (int to = 0; to < pages; ++to) {
        tabs->setCurrentIndex(from);
        QTest::qWait(20);
        tabs->setCurrentIndex(to);
        QTest::qWait(to == 0 || from == 0 ? 400 : 50);
        QCOMPARE(bench.window.width(), 1366);
      }
    }
  }

  void everyTaskTrainsAndGetsItsMap_data() {
    QTest::addColumn<QString>("example");
    for (const char* name :
         {"Pendulum", "Acrobot", "Reacher", "Hopper", "Double cartpole", "Walker"})
      QTest::newRow(name) << name;
  }
  void everyTaskTrainsAndGetsItsMap() {
    QFETCH(QString, example);
    Workbench bench(project_);
    bench.choose(example);
    bench.session.document().edit("", [](Project& project) {
      project.seeds = 1;
      for (Agent& agent : project.agents) agent.learner.setIterations(1);
      for (Sweep& sweep : project.sweeps) sweep.episodes = 1;
    });
    bench.click("run");
    bench.finishJobs();
    QVERIFY(bench.session.results().missing().empty());
    bench.clickCell(bench.cardWith("Heat map", isCurrent), {0, 3, 5});
    auto* scene = bench.find<ScenePanel>();
    QTRY_VERIFY(scene->playback().episode().steps(0) > 1);
    QVERIFY(poleHeight(scene->view()) > 10);
  }

  void liveModeKeepsTheMapUpToDate() {
    Workbench bench(project_);
    bench.session.selectAgent(1, {}, Selection::Kind::Agent);
    bench.click("live");
    const auto isComplete = [&] { return bench.session.results().gridMeans(1, 0).size() == 2; };
    Workbench::waitFor(isComplete, "live mode did not start");
    bench.finishJobs();
    // A job that would run for minutes, and then an edit that makes it stale.
    bench.session.document().edit(
        {}, [](Project& project) { project.agents[1].learner.ppo.iterations = 100'000; });
    const Card* card = bench.cardWith("Heat map", isOutOfDate);
    Workbench::waitFor([&] { return bench.session.worker().progress().share > 0; }, "no job");
    QVERIFY(static_cast<const HeatMap*>(card->figure())->panels[0].cells[0].value.has_value());
    bench.session.document().edit(
        {}, [](Project& project) { project.agents[1].learner.ppo.iterations = 3; });
    Workbench::waitFor(isComplete, "the stale job was not cancelled");
    bench.cardWith("Heat map", isCurrent);
    QVERIFY(bench.session.results().training(1, 0)->curve.size() == 3 &&
            !bench.session.results().has({0, 0}));
  }

  void aZoomedMapChoosesTheCellUnderTheMouse() {
    Workbench bench;
    bench.click("cancel");
    const Card* card = bench.cardWith("Heat map", isCurrent);
    auto* view = bench.find<HeatMapView>({}, card);
    const QPointF at = view->map()->cellRect(view->figureArea(), {0, 7, 2}).center();
    QWheelEvent wheel(at, view->mapToGlobal(at), {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(view, &wheel);
    QCOMPARE(view->map()->x.points, (std::vector<double>{1, 2, 5, 10}));
    bench.clickCell(card, {0, 3, 1});
    QCOMPARE(bench.session.selection().cell, 27);
    QCOMPARE(card->figure()->table().rows.size(), 100);
  }

  void anotherLearnerIsOneMoreChoice() {
    Workbench bench(project_);
    bench.choose("Soft-robust", bench.find<QTreeWidget>());
    bench.find<QComboBox>("learner")->setCurrentIndex(static_cast<int>(Learner::Mpo));
    VERIFY_CONTAINS(bench.find<QLabel>("refusal")->text().toStdString(), "ppo, dqn");
    bench.find<QComboBox>("learner")->setCurrentIndex(static_cast<int>(Learner::Dqn));
    QCOMPARE(bench.session.project().agents.back().name, "SR-DQN");
    bench.find<QComboBox>("weighting")->setCurrentIndex(static_cast<int>(Weighting::Given));
    bench.type("models", "2");
    bench.type("weights", "1 3");
    const auto* models = bench.find<QTableWidget>("models");
    QCOMPARE(models->rowCount(), 2);
    QCOMPARE(models->item(1, 3)->text(), "75.0 %");
    bench.click("trainOne");
    bench.finishJobs();
    QVERIFY(bench.session.results().training(2, 1)->actsByValue);
    QVERIFY(bench.find<ScenePanel>()->playback().hasPolicy());
    QCOMPARE(bench.session.results().scores(2, 0, 0)->at(4).mean, 200.0);
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
