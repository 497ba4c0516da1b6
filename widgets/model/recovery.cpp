#include "widgets/model/recovery.h"

#include <QDir>
#include <QUrl>
#include <QUuid>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/project/project_file.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

/// The copy's first line is a comment with the file that the work belongs to.
constexpr std::string_view kOrigin = "# Unsaved changes to ";

}  // namespace

Recovery::Recovery(Document& document, const QString& folder)
    : document_(document),
      folder_(folder),
      copy_(QDir(folder).filePath(QUuid::createUuid().toString(QUuid::Id128) + ".toml")),
      lock_(copy_ + ".lock") {
  QDir().mkpath(folder);
  lock_.tryLock(0);
  pause_.setSingleShot(true);
  pause_.setInterval(300);
  connect(&pause_, &QTimer::timeout, this, &Recovery::write);
  const auto schedule = [this] {
    if (!pause_.isActive()) pause_.start();
  };
  connect(&document, &Document::changed, this, schedule);
  connect(&document.undoStack(), &QUndoStack::cleanChanged, this, schedule);
}

Recovery::~Recovery() { QFile::remove(copy_); }

void Recovery::write() {
  if (!document_.isModified()) {
    QFile::remove(copy_);
    return;
  }
  try {
    const std::string origin = QUrl::toPercentEncoding(qt(document_.file()), "/").toStdString();
    writeFile(
        toPath(copy_),
        std::string(kOrigin) + origin + "\n" + projectText(document_.project(), toPath(folder_)),
        Durability::SurvivesCrash);
  } catch (const std::exception& error) {
    qWarning("There is no copy of the unsaved work: %s", error.what());
  }
}

bool Recovery::restore() {
  for (const QFileInfo& left : QDir(folder_).entryInfoList({"*.toml"}, QDir::Files, QDir::Time)) {
    QLockFile owner(left.filePath() + ".lock");
    owner.setStaleLockTime(0);  // only a dead owner makes it stale, however old it is
    if (!owner.tryLock(0)) continue;
    try {
      const std::string text = readFile(toPath(left.filePath()), kLargestProject);
      const QByteArray origin =
          QByteArray::fromStdString(text.substr(0, text.find('\n'))).mid(kOrigin.size());
      document_.reset(loadProject(toPath(left.filePath())),
                      toPath(QUrl::fromPercentEncoding(origin)));
    } catch (const InputError& error) {
      QFile::rename(left.filePath(), left.filePath() + ".kept");
      throw InputError(error.what() +
                       ("\n\nThe work is kept as " + left.filePath() + ".kept").toStdString());
    }
    document_.undoStack().resetClean();
    write();
    if (QFile::exists(copy_)) QFile::remove(left.filePath());
    return true;
  }
  return false;
}

}  // namespace ballast
