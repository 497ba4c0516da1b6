#include "widgets/shell/classroom.h"

#include <QApplication>
#include <QFileInfo>
#include <QGraphicsDropShadowEffect>
#include <QProcess>
#include <QScreen>
#include <QScrollArea>
#include <QSplitter>

#include "core/base/error.h"
#include "widgets/style/theme.h"
#include "widgets/views/dialogs.h"

namespace ballast {

Classroom::Classroom(QWidget& window, Session& session, ProjectFiles& files, LiveMode& live,
                     QTabBar& pages)
    : window_(window), session_(session), files_(files), live_(live), pages_(pages) {
  connect(panel_, &LessonPanel::controlWanted, this, &Classroom::pointAtControl);
  connect(panel_, &LessonPanel::presentationWanted, this,
          [this] { launchPresentation(panel_->lesson().file); });
  connect(panel_, &LessonPanel::nextLessonWanted, this, [this] {
    const QString next = panel_->lesson().nextFile();
    if (!presenting_) {
      start(next);
    } else if (launchPresentation(next)) {
      window_.close();
    }
  });
  connect(panel_, &LessonPanel::resized, this, &Classroom::revealControl, Qt::QueuedConnection);
  connect(panel_, &LessonPanel::closed, this, &Classroom::leave);
  connect(&session.document(), &Document::aboutToReset, this, &Classroom::leave);
}

bool Classroom::start(const QString& file) {
  bool started = false;
  attempt(&window_, tr("The lesson was not opened"), [&] {
    Lesson lesson = loadLesson(file);
    std::vector<std::string> names(pages_.count());
    for (int i = 0; i < pages_.count(); ++i) names[i] = pages_.tabText(i).toStdString();
    if (std::ranges::count(names, lesson.page) == 0)
      throw InputError(unknownName("page", lesson.page, names));
    Project project = loadProjectOrExample(lesson.projectFile());
    names = {"task"};
    for (const Agent& agent : project.agents) names.push_back(agent.name);
    for (const Sweep& sweep : project.sweeps) names.push_back(sweep.name);
    if (!lesson.select.empty() && std::ranges::count(names, lesson.select) == 0)
      throw InputError(unknownName("agent or sweep", lesson.select, names));
    if (!files_.mayLeave()) return;
    session_.document().reset(std::move(project), {});
    panel_->show();
    panel_->start(std::move(lesson));
    arrange();
    live_.followEverything(true);
    started = true;
  });
  return started;
}

void Classroom::leave() {
  if (panel_->isHidden()) return;
  panel_->hide();
  stopPointing();
  live_.followEverything(false);
}

void Classroom::arrange() {
  const Lesson& lesson = panel_->lesson();
  const Project& project = session_.project();
  const auto agent = std::ranges::find(project.agents, lesson.select, &Agent::name);
  if (agent != project.agents.end()) {
    session_.selectAgent(static_cast<int>(agent - project.agents.begin()),
                         session_.selection().levels, Selection::Kind::Agent);
  } else if (!lesson.select.empty()) {
    session_.select([&](Selection& selection) {
      selection.sweep = project.findSweep(lesson.select);
      selection.kind = selection.sweep < 0 ? Selection::Kind::Task : Selection::Kind::Sweep;
    });
  }
  for (int i = 0; i < pages_.count(); ++i) {
    if (pages_.tabText(i) == qt(lesson.page)) pages_.setCurrentIndex(i);
  }
  if (lesson.open.empty()) return;
  for (QAbstractButton* fold : window_.findChildren<QAbstractButton*>(qt(lesson.open)))
    fold->setChecked(true);
  for (QComboBox* list : window_.findChildren<QComboBox*>()) {
    if (const int entry = list->findText(qt(lesson.open));
        entry >= 0 && list->isVisibleTo(&window_))
      list->setCurrentIndex(entry);
  }
}

void Classroom::stopPointing() {
  if (pointedAt_) pointedAt_->setGraphicsEffect(nullptr);
  pointedAt_.clear();
}

void Classroom::pointAtControl() {
  stopPointing();
  arrange();
  if (panel_->lesson().control.empty()) return;
  // Where two have the name, the later one is in the section that the lesson opened.
  for (QWidget* widget : window_.findChildren<QWidget*>(qt(panel_->lesson().control))) {
    if (widget->isVisible() && widget->isEnabled()) pointedAt_ = widget;
  }
  if (!pointedAt_) return;
  auto* glow = new QGraphicsDropShadowEffect;
  glow->setColor(QColor(0xff5a1f));
  glow->setOffset(0);
  glow->setBlurRadius(16);
  pointedAt_->setGraphicsEffect(glow);
  pointedAt_->setFocus(Qt::TabFocusReason);  // selects a field's text, so that typing replaces it
  revealControl();
}

void Classroom::revealControl() {
  if (!pointedAt_) return;
  for (QScrollArea* area : window_.findChildren<QScrollArea*>()) {
    if (area->isAncestorOf(pointedAt_)) area->ensureWidgetVisible(pointedAt_, 0, 20);
  }
}

void Classroom::present() {
  presenting_ = true;
  panel_->present();
  QStringList wanted = qt(panel_->lesson().views).split(',', Qt::SkipEmptyParts);
  if (wanted.isEmpty()) return;
  for (QString& name : wanted) name = name.trimmed();
  if (!panel_->lesson().control.empty()) wanted << qt(panel_->lesson().control);
  // A view is a splitter's part. It stays if it is wanted, or holds one that is.
  const auto isWanted = [&](const QWidget* part) { return wanted.contains(part->objectName()); };
  for (const QSplitter* splitter : window_.findChildren<QSplitter*>()) {
    for (int i = 0; i < splitter->count(); ++i) {
      QWidget* part = splitter->widget(i);
      if (!isWanted(part) && std::ranges::none_of(part->findChildren<QWidget*>(), isWanted))
        part->hide();
    }
  }
}

/// A second process, because Qt scales everything alike only from a program's start.
bool Classroom::launchPresentation(const QString& file) {
  const QSize screen = window_.screen()->size();
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  const double factor = std::min(screen.width() / 1220.0, screen.height() / 680.0);
  environment.insert(
      "QT_SCALE_FACTOR",
      QString::number(factor * qEnvironmentVariable("QT_SCALE_FACTOR", "1").toDouble()));
  QProcess presentation;
  presentation.setProcessEnvironment(environment);
  presentation.setProgram(QApplication::applicationFilePath());
  presentation.setArguments(
      {"--present", QFileInfo(file).absoluteFilePath(), "--screen", window_.screen()->name()});
  if (presentation.startDetached()) return true;
  showError(&window_, tr("The presentation did not start"), presentation.errorString());
  return false;
}

}  // namespace ballast
