#include "widgets/shell/main_window.h"

#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>

#include "core/base/version.h"
#include "widgets/model/edits.h"
#include "widgets/pages/page.h"
#include "widgets/scene/scene_panel.h"
#include "widgets/shell/inspector.h"
#include "widgets/shell/jobs_bar.h"
#include "widgets/shell/project_tree.h"
#include "widgets/shell/variant_bar.h"
#include "widgets/views/dialogs.h"

namespace ballast {

MainWindow::MainWindow(Session& session)
    : session_(session), files_(session, this), scene_(new ScenePanel(session)) {
  setAcceptDrops(true);
  setWindowIcon(QIcon(":/resources/ballast.svg"));
  QSplitter* sidebar = makeSplitter("sidebar", Qt::Vertical,
                                    {{new ProjectTree(session), 38}, {new Inspector(session), 62}});
  sidebar->setMinimumWidth(326);
  trainingParts_ << sidebar;
  QSplitter* whole = makeSplitter("whole", Qt::Horizontal, {{sidebar, 20}, {makeWorkArea(), 80}});
  auto* centre = new QWidget;
  auto* layout = makeLayout<QVBoxLayout>(centre, 0, 8);
  layout->setContentsMargins(8, 2, 8, 8);
  layout->addWidget(classroom_.panel());
  layout->addWidget(whole, 1);
  classroom_.panel()->hide();
  setCentralWidget(centre);
  makeMenus();
  showPage(0);
  restoreLayout();

  connect(&session, &Session::projectChanged, this, &MainWindow::updateTitle);
  connect(&session.document().undoStack(), &QUndoStack::cleanChanged, this,
          &MainWindow::updateTitle);
  connect(&session, &Session::failed, this,
          [this](const QString& why) { showError(this, tr("The job stopped"), why); });
  updateTitle();
}

void MainWindow::start(const QString& path) {
  if (!path.isEmpty()) return open(path);
  files_.openExample("quick-start.toml");
  // The second agent has uncertainty, which is what a newcomer should see first.
  session_.selectAgent(1, {}, Selection::Kind::Agent);
  runEverything();
}

void MainWindow::open(const QString& path) {
  if (!path.endsWith(".md", Qt::CaseInsensitive)) return files_.open(toPath(path));
  classroom_.start(path);
}

bool MainWindow::present(const QString& lesson) {
  if (!classroom_.start(lesson)) return false;
  classroom_.present();
  for (QWidget* part : {menuWidget(), static_cast<Page*>(pages_->currentWidget())->controls(),
                        findChild<QWidget*>("run")})
    part->hide();
  tabs_->hide();
  // What is hidden must not decide how small the window can be.
  setMinimumSize(1, 1);
  for (int i = 0; i < pages_->count(); ++i)
    pages_->widget(i)->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  connect(classroom_.panel(), &LessonPanel::closed, this, &QWidget::close);
  addAction(tr("Leave"), Qt::Key_Escape, this, &QWidget::close);
  return true;
}

QWidget* MainWindow::makeWorkArea() {
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  auto* run = new QPushButton(tr("Train and test"));
  run->setObjectName("run");
  run->setProperty("role", "primary");
  run->setToolTip(tr("Compute whatever is missing or out of date (F5)"));
  connect(run, &QPushButton::clicked, this, &MainWindow::runEverything);
  auto* top = makeLayout<QHBoxLayout>(nullptr, 0, 6);
  auto* controls = makeLayout<QHBoxLayout>(nullptr, 0, 0);
  controls_ = controls;
  top->addWidget(tabs_);
  top->addStretch();
  top->addLayout(controls);
  top->addWidget(run);

  auto* area = new QWidget;
  auto* layout = makeLayout<QVBoxLayout>(area, 0, 6);
  layout->addLayout(top);
  auto* variants = new QWidget;
  makeLayout<QVBoxLayout>(variants, 0, 0)->addWidget(new VariantBar(session_));
  auto* jobs = new JobsBar(session_, live_);
  trainingParts_ << run << variants << jobs;
  layout->addWidget(variants);
  layout->addWidget(pages_, 1);
  layout->addWidget(jobs);
  addPage(tr("Train"), makeTrainPage(session_));
  addPage(tr("Robustness"), makeRobustnessPage(session_));
  addPage(tr("Transfer"), makeTransferPage(session_));
  addPage(tr("Study"), makeStudyPage(session_));
  addPage(tr("Debug"), makeDebugPage(session_));
  connect(&session_, &Session::debuggerWanted, this,
          [this, debug = tabs_->count() - 1] { tabs_->setCurrentIndex(debug); });
  addPage(tr("MDP lab"), makeLabPage(session_));
  addPage(tr("Lessons"),
          makeLessonsPage(session_, [this](const QString& file) { classroom_.start(file); }));
  connect(tabs_, &QTabBar::currentChanged, this, &MainWindow::showPage);
  return area;
}

void MainWindow::addPage(const QString& title, Page* page) {
  tabs_->addTab(title);
  pages_->addWidget(page);
  controls_->addWidget(page->controls());
  page->controls()->hide();
}

void MainWindow::showPage(int index) {
  auto* page = static_cast<Page*>(pages_->widget(index));
  // The old controls go first: two pages' controls side by side would force the window wider.
  static_cast<Page*>(pages_->currentWidget())->controls()->hide();
  page->controls()->show();
  tabs_->setFocus();
  for (QWidget* part : trainingParts_) part->setHidden(page->standsAlone());
  // One scene serves all pages, so that an episode plays on from page to page.
  if (QLayout* slot = page->sceneSlot()) slot->addWidget(scene_);
  pages_->setCurrentIndex(index);
}

void MainWindow::makeMenus() {
  QMenu* file = menuBar()->addMenu(tr("&File"));
  files_.fill(file);
  file->addSeparator();
  file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);

  QMenu* edit = menuBar()->addMenu(tr("&Edit"));
  QAction* undo = session_.document().undoStack().createUndoAction(this);
  QAction* redo = session_.document().undoStack().createRedoAction(this);
  undo->setShortcut(QKeySequence::Undo);
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  edit->addActions({undo, redo});
  edit->addSeparator();
  edit->addAction(tr("&Duplicate"), QKeySequence("Ctrl+D"), this,
                  [this] { duplicateSelected(session_); });
  edit->addAction(tr("Re&move"), this, [this] { removeSelected(session_); });

  QMenu* run = menuBar()->addMenu(tr("&Run"));
  run->addAction(tr("&Train and test"), QKeySequence("F5"), this, &MainWindow::runEverything);
  QAction* live = run->addAction(tr("&Live mode"), QKeySequence("F6"), &live_, &LiveMode::turn);
  live->setCheckable(true);
  connect(&live_, &LiveMode::turned, live, &QAction::setChecked);
  run->addAction(tr("&Cancel"), QKeySequence("Ctrl+."), &session_.worker(), &Worker::cancel);

  QMenu* view = menuBar()->addMenu(tr("&View"));
  for (int i = 0; i < tabs_->count(); ++i) {
    view->addAction(tabs_->tabText(i), QKeySequence(QString("Ctrl+%1").arg(i + 1)), this,
                    [this, i] { tabs_->setCurrentIndex(i); });
  }
  view->addSeparator();
  QAction* dark = view->addAction(tr("&Dark theme"), this, [this](bool on) {
    QSettings().setValue("dark", on);
    Theme::apply(on);
    session_.select([](Selection& /*unchanged*/) {});  // so that every panel draws again
  });
  dark->setCheckable(true);
  dark->setChecked(Theme::current().dark);

  menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Ballast"), this, [this] {
    QMessageBox::about(
        this, tr("About Ballast"),
        tr("Ballast %1\nA workbench for robust reinforcement learning.\n\nIn the scene, drag to "
           "orbit, drag with Shift to pan, and scroll to zoom. A double click resets the view.")
            .arg(version()));
  });
}

void MainWindow::runEverything() {
  files_.finishTyping();
  session_.worker().cancel();
  session_.run(tr("Train and test"));
}

void MainWindow::updateTitle() {
  // A doubled placeholder is Qt's way to write a plain one.
  setWindowTitle(qt(session_.project().title).replace("[*]", "[*][*]") + "[*] — Ballast");
  setWindowModified(session_.document().isModified());
}

void MainWindow::restoreLayout() {
  const QSettings settings;
  if (!restoreGeometry(settings.value("layout/window").toByteArray())) resize(1366, 768);
  for (QSplitter* splitter : findChildren<QSplitter*>()) {
    splitter->restoreState(settings.value("layout/" + splitter->objectName()).toByteArray());
  }
}

void MainWindow::saveLayout() const {
  QSettings settings;
  settings.setValue("layout/window", saveGeometry());
  for (const QSplitter* splitter : findChildren<QSplitter*>()) {
    settings.setValue("layout/" + splitter->objectName(), splitter->saveState());
  }
}

bool MainWindow::focusNextPrevChild(bool next) {
  tabOrder_.move(next);
  return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
  // A presentation's project is a scratch copy, and its layout is not the workbench's.
  if (classroom_.isPresenting()) return;
  event->setAccepted(files_.mayLeave());
  if (event->isAccepted()) saveLayout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Later, so that no dialog holds up the program that the file was dragged from.
  QTimer::singleShot(
      0, this, [this, path = event->mimeData()->urls().value(0).toLocalFile()] { open(path); });
}

}  // namespace ballast
