// The window under a random user, and after a crash. BALLAST_ACTIONS lengthens the random run.
#include <QMessageBox>
#include <QProcess>
#include <QTreeWidget>
#include <csignal>

#include "core/jobs/job.h"
#include "core/project/project_file.h"
#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/model/edits.h"
#include "widgets/model/recovery.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr const char* kProject = R"(seeds = 2
[task]
name = "cartpole"
[[agent]]
name = "A"
robustness = "robust"
models = 3
ppo = { iterations = 3, steps = 480 }
dqn = { iterations = 2, steps = 200, updates = 20 }
uncertainty.pole_mass = {}
[[sweep]]
name = "system"
episodes = 3
x = { over = "pole_mass", values = [0.1, 5] }
y = { over = "pole_half_length", values = [0.1, 0.5, 1] }
[breaking_points]
enabled = false
episodes = 2
)";

class RandomUser {
 public:
  explicit RandomUser(const QString& project)
      : project_(project), bench_(std::make_unique<Workbench>(project)) {}

  Workbench& bench() const { return *bench_; }

  void act() {
    const std::vector<std::pair<int, std::function<void()>>> actions = {
        {12, [this] { edit(); }},
        {5, [this] { session().document().undoStack().undo(); }},
        {2, [this] { session().document().undoStack().redo(); }},
        {8, [this] { bench_->choose("Train and test"); }},
        {3, [this] { bench_->choose("Cancel"); }},
        {3, [this] { removeSelected(session()); }},
        {4, [this] { add(); }},
        {8, [this] { selectInTree(); }},
        {6, [this] { turnPage(); }},
        {8, [this] { useAControl(); }},
        {5, [this] { clickACell(); }},
        {1, [this] { bench_->choose("Live mode"); }},
        {1, [this] { killWorker(); }},
        {2, [this] { reopen(); }}};
    int left = random_.below(68);
    for (const auto& [weight, action] : actions) {
      if (left >= 0 && (left -= weight) < 0) action();
    }
    QTest::qWait(random_.below(3) == 0 ? 12 : 0);
  }

 private:
  Session& session() const { return bench_->session; }

  template <class Widget>
  Widget* anyVisible() {
    QList<Widget*> all = bench_->window.findChildren<Widget*>();
    all.removeIf([](const Widget* widget) { return !widget->isVisible() || !widget->isEnabled(); });
    return all.value(random_.below(static_cast<int>(all.size())));
  }

  void edit() {
    session().document().edit("Edit", [&](Project& project) {
      const int what = random_.below(6);
      if (what == 0) project.seeds = 1 + random_.below(3);
      if (what == 1) project.task.parameters["cart_mass"] = 1 + random_.below(3);
      if (what == 2 && !project.sweeps.empty())
        project.sweeps[0].x.points =
            random_.below(2) == 0 ? std::vector{1.0} : std::vector{2.0, 0.1, 9.0};
      if (what == 3) project.breaking.enabled = random_.below(3) == 0;
      if (what < 4 || project.agents.empty()) return;
      Agent& agent = project.agents[random_.below(static_cast<int>(project.agents.size()))];
      if (what == 4) agent.robustness.uncertainty["pole_mass"].spread = 0.1 * random_.below(11);
      if (what == 5) agent.learner.kind = kLearners[random_.below(3)];
    });
  }

  void add() {
    const int what = random_.below(6);
    if (what == 0) addRandomBaseline(session());
    if (what == 1) addTransfer(session());
    if (what == 2 && session().project().study.empty())
      addVariation(session(), {"spread", "agent.uncertainty.*.spread", "[0.1, 0.3]"});
    if (what >= 3) duplicateSelected(session());
  }

  void selectInTree() {
    auto* tree = bench_->window.findChild<QTreeWidget*>();
    QTreeWidgetItem* group = tree->topLevelItem(random_.below(tree->topLevelItemCount()));
    tree->setCurrentItem(group->childCount() > 0 ? group->child(random_.below(group->childCount()))
                                                 : group);
  }

  void turnPage() {
    if (auto* tabs = anyVisible<QTabBar>()) tabs->setCurrentIndex(random_.below(tabs->count()));
  }

  /// Any list or slider, but for the task, whose defaults would train for minutes.
  void useAControl() {
    auto* list = anyVisible<QComboBox>();
    if (list != nullptr && list->accessibleName() != "Task" && list->count() > 0)
      list->setCurrentIndex(random_.below(list->count()));
    if (auto* slider = anyVisible<QSlider>())
      slider->setValue(slider->minimum() +
                       random_.below(slider->maximum() - slider->minimum() + 1));
  }

  void clickACell() {
    if (auto* view = anyVisible<HeatMapView>())
      QTest::mouseClick(view, Qt::LeftButton, {},
                        {random_.below(view->width()), random_.below(view->height())});
  }

  void killWorker() const {
    if (const qint64 process = session().worker().processId(); process > 0)
      kill(static_cast<pid_t>(process), SIGKILL);
  }

  void reopen() {
    if (random_.below(6) != 0) return session().document().reset(loadProject(toPath(project_)), {});
    bench_.reset();
    bench_ = std::make_unique<Workbench>(project_);
  }

  QString project_;
  Random random_{1, Purpose::Exploration};
  std::unique_ptr<Workbench> bench_;
};

/// Every map that passes for current has the means that a fresh computation of the project gives.
void verifyNothingIsStale(Workbench& bench, int& checked) {
  bench.session.worker().cancel();
  bench.finishJobs();
  const QTemporaryDir empty;
  Results fresh(bench.session.project());
  for (const HeatMapView* view : bench.window.findChildren<HeatMapView*>()) {
    if (!view->isVisible() || view->map()->isDifference) continue;
    for (const HeatMap::Panel& panel : view->map()->panels) {
      if (panel.outOfDate || !panel.cells[0].value) continue;
      runJob(fresh, {PieceStore::Kind::Cache, toPath(empty.path())},
             {.scope = {{panel.setup}, {panel.sweep}}});
      std::vector<double> means;
      for (int repeat = 0; repeat < fresh.project().seeds; ++repeat) {
        if (bench.session.results().has({panel.setup, repeat, panel.sweep}))
          means.push_back(
              fresh.scores(panel.setup, repeat, panel.sweep)->at(panel.cells[0].index).mean);
      }
      QCOMPARE(panel.cells[0].value, estimateOf(means).mean);
      ++checked;
    }
  }
}

}  // namespace

class EnduranceTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("mon projet é.toml");

 private Q_SLOTS:
  void initTestCase() {
    Workbench::prepareApplication();
    writeFile(toPath(project_), kProject);
  }

  void aRandomUserBreaksNothing() {
    const int actions = qEnvironmentVariable("BALLAST_ACTIONS", "600").toInt();
    RandomUser user(project_);
    int checked = 0;
    for (int done = 1; done <= actions && !QTest::currentTestFailed(); ++done) {
      user.act();
      for (QMessageBox* message : user.bench().window.findChildren<QMessageBox*>()) {
        VERIFY_CONTAINS(message->text().toStdString(), "process died");
        delete message;
      }
      if (done % 60 != 0) continue;
      user.bench().window.findChild<QAbstractButton*>("live")->setChecked(false);
      user.bench().showPage(done / 60 % 2);
      verifyNothingIsStale(user.bench(), checked);
    }
    qInfo("%d maps were checked", checked);
    QVERIFY(checked > 0);
  }

  void unsavedWorkComesBackAfterACrash() {
    const QString copies = folder_.filePath("recovery");
    Document first;
    first.reset(loadProject(toPath(project_)), toPath(project_));
    {
      const Recovery running(first, copies);
      first.edit({}, [](Project& project) { project.title = "An hour's work"; });
      Workbench::waitFor([&] { return !QDir(copies).entryList({"*.toml"}).isEmpty(); }, "no copy");
      Document second;
      QVERIFY2(!Recovery(second, copies).restore(), "a running window's work is not left behind");
      // What a crash leaves: the copy, with nobody holding its lock.
      QFile::copy(QDir(copies).entryInfoList({"*.toml"})[0].filePath(), copies + "/crashed.toml");
    }
    Document next;
    {
      Recovery recovery(next, copies);
      QVERIFY(recovery.restore());
      QVERIFY(next.project() == first.project() && next.file() == first.file() &&
              next.isModified());
    }
    QVERIFY(QDir(copies).isEmpty());

    writeFile(toPath(copies + "/damaged.toml"), "\n[[");
    VERIFY_CONTAINS(refusalOf([&] { Recovery(next, copies).restore(); }), "damaged.toml.kept");
    QVERIFY(QFile::exists(copies + "/damaged.toml.kept"));
  }
};

QTEST_MAIN(EnduranceTest)
#include "endurance_test.moc"
