#include <QApplication>
#include <QCommandLineParser>
#include <QSettings>
#include <QStandardPaths>

#include "core/base/version.h"
#include "widgets/shell/main_window.h"
#include "widgets/style/controls.h"
#include "widgets/style/theme.h"

int main(int argc, char** argv) {
  using namespace ballast;
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("ballast");
  QApplication::setApplicationName("ballast");
  QApplication::setApplicationVersion(version());

  QCommandLineParser parser;
  parser.setApplicationDescription("Ballast: a workbench for robust reinforcement learning.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("path", "A project file or a run folder.",
                               "[PROJECT.toml | RUN_FOLDER]");
  parser.process(application);

  Theme::apply(QSettings().value("dark").toBool());
  Session session(
      QApplication::applicationDirPath() + "/ballast-cli",
      toPath(QStandardPaths::writableLocation(QStandardPaths::CacheLocation)) / "results");
  MainWindow window(session);
  window.start(parser.positionalArguments().value(0));
  window.show();
  return QApplication::exec();
}
