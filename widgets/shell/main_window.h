#pragma once

#include <QMainWindow>
#include <QStackedWidget>
#include <QTabBar>

#include "widgets/shell/classroom.h"
#include "widgets/shell/tab_order.h"

namespace ballast {

class Page;
class ScenePanel;

/// Lays out the sidebar, the pages and the jobs around one session.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(Session& session);

  /// Opens the project, run folder, policy or lesson. Without one it opens the quick start, and
  /// runs it.
  void start(const QString& path);
  /// Shows only the lesson and its views. Returns false if it cannot be opened.
  bool present(const QString& lesson);

 protected:
  bool focusNextPrevChild(bool next) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* makeWorkArea();
  void addPage(const QString& title, Page* page);
  void showPage(int index);
  void open(const QString& path);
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
  Classroom classroom_{*this, session_, files_, live_, *tabs_};

  TabOrder tabOrder_{*this};
};

}  // namespace ballast
