#pragma once

#include <QObject>
#include <QUndoStack>

#include "core/project/project.h"

namespace ballast {

/// The open project, with its file and its undo history. The project is always valid.
class Document : public QObject {
  Q_OBJECT

 public:
  using Change = std::function<void(Project&)>;

  /// The limit keeps a long day's edits from filling the memory.
  Document() { undo_.setUndoLimit(500); }

  const Project& project() const { return project_; }
  /// Empty until the project is first saved.
  const std::filesystem::path& file() const { return file_; }
  bool isModified() const { return !undo_.isClean(); }
  QUndoStack& undoStack() { return undo_; }

  void reset(Project project, std::filesystem::path file);
  /// Throws if the file cannot be written, which leaves the old file whole.
  void saveAs(const std::filesystem::path& file);

  /// Applies `change` as one step of undo, unless it throws InputError or makes the project
  /// invalid. Consecutive edits with the same nonzero `gesture` become one step.
  bool edit(const QString& description, const Change& change, int gesture = 0);
  int newGesture() { return ++gestures_; }

 Q_SIGNALS:
  void aboutToReset();
  void changed();
  void refused(const QString& reason);

 private:
  class Edit;
  void set(const Project& project);

  Project project_;
  std::filesystem::path file_;
  QUndoStack undo_;
  int gestures_ = 0;
};

}  // namespace ballast
