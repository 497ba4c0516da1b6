#pragma once

#include <QStringList>

#include "core/base/settings.h"

namespace ballast {

/// A lesson's Markdown file, read. docs/lessons.md describes the format.
struct Lesson {
  struct Step {
    QString heading;
    QString markdown = {};
    QStringList answers = {};  ///< To choose a prediction from.
    int rightAnswer = -1;
  };

  QString file;
  QString title;
  std::string summary = {};
  std::string page = "Train";
  std::string select = {};   ///< The agent, sweep or "task" whose form is open.
  std::string open = {};     ///< A folded section, or an entry of a list, to open.
  std::string control = {};  ///< The one that the student moves.
  std::string views = {};    ///< That a presentation shows, with commas between them.
  std::vector<Step> steps = {};

  /// The project beside it.
  QString projectFile() const;
  /// The lesson that follows it in its folder, by name. Empty for the last.
  QString nextFile() const;
};

/// `file` may be one of the program's resources. Throws InputError.
Lesson loadLesson(const QString& file);

/// The lessons that ship inside the program, in their order.
QStringList builtInLessons();

}  // namespace ballast
