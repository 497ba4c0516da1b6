#pragma once

#include <QMenu>

#include "widgets/model/session.h"

namespace ballast {

/// A project from the disk, or from among those that ship inside the program.
Project loadProjectOrExample(const QString& path);

/// The File menu: new, open, save, recent files and run folders. Nothing here drops unsaved work
/// without asking.
class ProjectFiles : public QObject {
  Q_OBJECT

 public:
  ProjectFiles(Session& session, QWidget* window);

  void fill(QMenu* menu);
  /// A project file, a run folder, or a policy to add as an agent.
  void open(const std::filesystem::path& path);
  /// One of the projects that ship inside the program, by its file name. It opens unsaved.
  void openExample(const QString& name);
  /// Offers to save unsaved changes. False means that the user wants to stay.
  bool mayLeave();
  /// A field that is still being typed in has not reached the project yet.
  void finishTyping() const;

 private:
  void fillExamples(QMenu* menu, const QString& folder);
  void openRunFolder(const std::filesystem::path& folder);
  bool save(bool askWhere);
  void exportResults();
  void exportReport();

  Session& session_;
  QWidget* window_;
};

}  // namespace ballast
