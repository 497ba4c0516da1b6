#pragma once

#include <QDir>
#include <QProcess>

#include "tests/support.h"

namespace ballast::test {

struct Finished {
  int status;  ///< -1 after a signal.
  std::string out;
  std::string error;
};

inline Finished finish(QProcess& process) {
  process.waitForFinished(300'000);
  return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
          process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

inline Finished cli(const QStringList& arguments) {
  QProcess process;
  process.start(BALLAST_CLI, arguments);
  return finish(process);
}

inline QString windowProgram() { return QFileInfo(BALLAST_CLI).dir().filePath("ballast"); }

}  // namespace ballast::test
