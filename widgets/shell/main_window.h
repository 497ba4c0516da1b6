#pragma once

#include <QMainWindow>
#include <QStackedWidget>
#include <QTabBar>

#include "widgets/model/live_mode.h"
#include "widgets/shell/project_files.h"

namespace ballast {

class Page;
class ScenePanel;

/// Lays out the sidebar, the pages and the jobs around one session.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(Session& session);

  /// Opens the project or run folder. Without one it opens the quick start, and runs it.
  void start(const QString& path);

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeWorkArea();
  void addPage(const QString& title, Page* page);
  void showPage(int index);
  void makeMenus();
  void runEverything();
  void updateTitle();
  void restoreLayout();
  void saveLayout() const;

  Session& session_;
  LiveMode live_{session_};
  ProjectFiles files_;
  ScenePanel* scene_;
  QTabBar* tabs_ = new QTabBar;
  QStackedWidget* pages_ = new QStackedWidget;
  QLayout* controls_ = nullptr;
  QList<QWidget*> trainingParts_;
};

}  // namespace ballast
