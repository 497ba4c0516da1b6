// An engineer's job in the real window: from dropping a policy to taking a hardened one away.
#include <QDropEvent>
#include <QImageReader>
#include <QMessageBox>
#include <QMimeData>
#include <QTableWidget>

#include "core/project/policy_file.h"
#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/debug/replay_panel.h"

using namespace ballast;
using namespace ballast::test;

namespace {

QString sample(const std::string& name) { return qt(sourcePath("tests/data/policies/" + name)); }

void drop(Workbench& bench, const QString& file) {
  QMimeData content;
  content.setUrls({QUrl::fromLocalFile(file)});
  QDragEnterEvent enter({9, 9}, Qt::CopyAction, &content, Qt::LeftButton, {});
  QDropEvent event({9, 9}, Qt::CopyAction, &content, Qt::LeftButton, {});
  QApplication::sendEvent(&bench.window, &enter);
  QApplication::sendEvent(&bench.window, &event);
  Workbench::settle();
}

bool anyFigure(const Figure& /*figure*/) { return true; }

}  // namespace

class DebugPageTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("empty.toml");

 private Q_SLOTS:
  void initTestCase() {
    Workbench::prepareApplication();
    writeFile(toPath(project_), "seeds = 2\n[task]\nname = \"cartpole\"\n");
  }

  void fromADroppedFileToAHardenedPolicy() {
    Workbench bench(project_);
    drop(bench, sample("ppo-cartpole.zip"));
    bench.finishJobs();
    const Scores original = *bench.session.results().scores(0, 0, 0);

    // The heaviest, shortest pole fails, and its worst episode plays.
    const auto& debugger = *bench.window.findChild<Debugger*>();
    bench.clickCell(bench.cardWith("Debug map", anyFigure), {0, 9, 1});
    const auto* list = bench.find<QTableWidget>("episodes");
    Workbench::waitFor(
        [&] {
          return debugger.recording()->script().condition.values[1] == 20 && list->rowCount() == 50;
        },
        "no list");
    QVERIFY(debugger.recording()->score() == original[19].worst && original[19].worst < 200);
    VERIFY_CONTAINS(bench.find<Card>("Episode")->figure()->caption.toStdString(),
                    "angle passed 15°");
    QTest::keyClick(bench.find<QTableWidget>("episodes"), Qt::Key_End, Qt::ControlModifier);
    QCOMPARE(debugger.recording()->script().episode, debugger.episodes().back().number);

    // On the nominal cell: scrub, shorten the pole from there on, take that back, and push.
    bench.clickCell(bench.find<Card>("Debug map"), {0, 1, 3});
    Workbench::waitFor([&] { return debugger.recording()->steps() == 200; }, "no nominal episode");
    bench.find<QSlider>("timeline")->setValue(60);
    bench.find<QSlider>("secondDial")->setValue(-170);
    QVERIFY(debugger.recording()->steps() > 60 && debugger.recording()->steps() < 100);
    QCOMPARE(debugger.ghost()->steps(), 200);
    bench.click("undoChanges");
    const SceneView* scene = bench.find<ReplayPanel>()->view();
    const QPoint cart =
        scene->toScreen({debugger.recording()->frames()[60].state[0] + 0.15, 0}).toPoint();
    QTest::mousePress(scene->canvas(), Qt::LeftButton, {}, cart);
    QTest::mouseMove(scene->canvas(), cart + QPoint(90, 0));
    QTest::mouseRelease(scene->canvas(), Qt::LeftButton, {}, cart + QPoint(90, 0));
    QVERIFY(debugger.recording()->frames()[61].state[2] >
            debugger.ghost()->frames()[61].state[2] + 0.05);

    Workbench::withFile(folder_.filePath("episode"),
                        [&] { bench.choose("Save as CSV", bench.find<Card>("Episode")); });
    QCOMPARE(std::ssize(parseCsv(contentOf(toPath(folder_.filePath("episode.csv"))))),
             debugger.recording()->steps() + 1);
    bench.find<QSlider>("secondDial")->setValue(-170);
    Workbench::withFile(folder_.filePath("episode"), [&] { bench.click("Save as an animation…"); });
    QImageReader animation(folder_.filePath("episode.gif"));
    QCOMPARE(animation.imageCount(), (debugger.recording()->steps() + 1) / 2 + 1);
    const QImage first = animation.read();
    QVERIFY(first.width() == 800 && first != animation.read());

    auto* views = bench.find<QTabBar>("debugViews");
    bench.find<QSlider>("timeline")->setValue(5);
    views->setCurrentIndex(1);
    for (const char* card : {"Action", "Value", "Next states"}) bench.cardWith(card, anyFigure);
    views->setCurrentIndex(2);
    Card* tornado = bench.cardWith("Breaking points", anyFigure);

    // The keys play the second bar's upper side.
    for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down, Qt::Key_Right})
      QTest::keyClick(tornado->plainView(), key);
    const std::vector<Entry> side = tornado->figure()->table().rows.at(3);
    QCOMPARE(std::get<std::string>(side[3].value), "up");
    const int moved =
        debugger.recording()->task().parameterIndex(std::get<std::string>(side[0].value));
    QTRY_COMPARE(debugger.recording()->script().condition.values[moved],
                 std::get<double>(side[5].value));

    bench.click("harden");
    bench.finishJobs();
    const Table gain =
        bench
            .cardWith("Gain and cost",
                      [](const Figure& figure) { return figure.table().rows.size() == 3; })
            ->figure()
            ->table();
    const auto number = [&](int row, int column) {
      return std::get<double>(gain.rows[row][column].value);
    };
    qInfo("%.1f to %.1f; nominal %.1f", number(0, 1), number(0, 2), number(2, 2));
    QVERIFY(number(0, 2) >= 160 && number(0, 3) > 40 && number(2, 2) >= 198);
    QVERIFY(*bench.session.results().scores(0, 0, 0) == original);

    // The exported file scores as the hardened agent did.
    const Task task(bench.session.project().task);
    for (const auto& [entry, name] :
         {std::pair("As ONNX", "hard.onnx"), {"As TorchScript", "hard.pt"}}) {
      Workbench::withFile(folder_.filePath(name), [&, text = entry] { bench.choose(text); });
      Workbench::waitFor([&, file = name] { return QFile::exists(folder_.filePath(file)); },
                         "no export");
      const PieceContent exported = loadPolicyFor(toPath(folder_.filePath(name)), task).content;
      QVERIFY(runSweep(task, *policyIn(exported), bench.session.project().sweeps[0], {}) ==
              *bench.session.results().scores(1, 0, 0));
    }
  }

  void aBadPolicyLeavesTheProjectAsItWas() {
    Workbench bench(project_);
    const Project before = bench.session.project();
    drop(bench, sample("dqn-leaky.zip"));
    auto* message = bench.find<QMessageBox>();
    VERIFY_CONTAINS(message->text().toStdString(), "It would fit Acrobot");
    message->accept();
    QString question;
    const auto decline = [&](QDialog* dialog) {
      question = static_cast<QMessageBox*>(dialog)->text();
      static_cast<QMessageBox*>(dialog)->button(QMessageBox::No)->click();
    };
    Workbench::answering(decline, [&] { drop(bench, sample("program.pt")); });
    VERIFY_CONTAINS(question.toStdString(), "is a program");
    QVERIFY(bench.session.project() == before && !bench.session.worker().isBusy());
  }

  void aPolicyForAnotherTaskGetsItsOwnProject() {
    Workbench bench(project_);
    drop(bench, sample("dqn-leaky.zip"));
    for (QAbstractButton* button : bench.find<QMessageBox>()->buttons()) {
      if (button->text().endsWith("Acrobot")) button->click();
    }
    Workbench::settle();
    const Project& project = bench.session.project();
    QVERIFY(project.task == defaultTaskSettings("acrobot", Preset::Gymnasium));
    QVERIFY(project.agents.size() == 1 && bench.session.document().file().empty());
  }

  void aTrustedProgramIsSweptAndReplayed() {
    Workbench bench(project_);
    bench.session.document().edit({}, [](Project& project) {
      project.sweeps = {{.name = "small", .episodes = 3, .x = {"pole_mass", {1}}}};
    });
    const auto agree = [](QDialog* dialog) {
      static_cast<QMessageBox*>(dialog)->button(QMessageBox::Yes)->click();
    };
    Workbench::answering(agree, [&] { drop(bench, sample("program.pt")); });
    bench.finishJobs();
    bench.clickCell(bench.cardWith("Debug map", anyFigure), {0, 0, 0});
    Workbench::settle();
    QCOMPARE(bench.window.findChild<Debugger*>()->recording()->score(),
             bench.session.results().scores(0, 0, 0)->at(0).worst);
    QFile loaded("/proc/self/maps");
    QVERIFY(!loaded.open(QFile::ReadOnly) || !loaded.readAll().contains("libtorch"));
  }
};

QTEST_MAIN(DebugPageTest)
#include "debug_page_test.moc"
