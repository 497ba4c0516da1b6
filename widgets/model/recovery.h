#pragma once

#include <QLockFile>
#include <QTimer>

#include "widgets/model/document.h"

namespace ballast {

/// Keeps a copy of unsaved work on the disk, for the next start after a crash. Each window locks
/// its own copy, so one whose lock is stale was left behind.
class Recovery : public QObject {
  Q_OBJECT

 public:
  Recovery(Document& document, const QString& folder);
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;
  /// An orderly end leaves no copy.
  ~Recovery() override;

  /// Opens the latest work that was left behind, as unsaved changes to its own file. Returns false
  /// if there is none. If it cannot be read, it is set aside, and the error says where.
  bool restore();

 private:
  void write();

  Document& document_;
  QString folder_;
  QString copy_;
  QLockFile lock_;
  QTimer pause_;
};

}  // namespace ballast
