#pragma once

#include <QPointer>
#include <QTabBar>

#include "widgets/lessons/lesson_panel.h"
#include "widgets/model/live_mode.h"
#include "widgets/shell/project_files.h"

namespace ballast {

/// Sets the real workbench up for a lesson, and for showing one on a projector.
class Classroom : public QObject {
  Q_OBJECT

 public:
  Classroom(QWidget& window, Session& session, ProjectFiles& files, LiveMode& live, QTabBar& pages);

  LessonPanel* panel() const { return panel_; }

  /// Opens the lesson's project as unsaved work. Any problem is told in a dialog.
  bool start(const QString& file);
  /// Hides every view that the lesson does not name.
  void present();
  bool isPresenting() const { return presenting_; }

 private:
  void arrange();
  void pointAtControl();
  void revealControl();
  void stopPointing();
  void leave();
  bool launchPresentation(const QString& file);

  QWidget& window_;
  Session& session_;
  ProjectFiles& files_;
  LiveMode& live_;
  QTabBar& pages_;
  LessonPanel* panel_ = new LessonPanel;
  QPointer<QWidget> pointedAt_;
  bool presenting_ = false;
};

}  // namespace ballast
