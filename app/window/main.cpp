#include <QApplication>
#include <QCommandLineParser>
#include <QSettings>
#include <QStandardPaths>

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/project/run_folder.h"
#include "widgets/figures/report.h"
#include "widgets/shell/main_window.h"
#include "widgets/style/controls.h"
#include "widgets/style/theme.h"

namespace ballast {
namespace {

void report(const QString& runFolder, const QString& out) {
  if (runFolder.isEmpty() || out.isEmpty())
    throw InputError("write --report RUN_FOLDER --out FILE.pdf|FOLDER");
  const Results results = openRunFolder(toPath(runFolder));
  Theme::apply(false);
  if (out.endsWith(".pdf", Qt::CaseInsensitive)) return writePdfReport(results, toPath(out));
  writeReportFolder(results, toPath(out));
}

int openWindow(const QString& path) {
  Theme::apply(QSettings().value("dark").toBool());
  Session session(
      QApplication::applicationDirPath() + "/ballast-cli",
      toPath(QStandardPaths::writableLocation(QStandardPaths::CacheLocation)) / "results");
  MainWindow window(session);
  window.start(path);
  window.show();
  return QApplication::exec();
}

int runProgram(int argc, char** argv) {
  QCommandLineParser parser;
  parser.setApplicationDescription("Ballast: a workbench for robust reinforcement learning.");
  const QCommandLineOption help = parser.addHelpOption();
  const QCommandLineOption showVersion = parser.addVersionOption();
  parser.addOptions(
      {{"report", "Draw a run folder's report, with no window.", "RUN_FOLDER"},
       {"out", "A PDF, or a folder for every chart as PNG and CSV.", "FILE.pdf|FOLDER"}});
  parser.addPositionalArgument("path", "A project file or a run folder.",
                               "[PROJECT.toml | RUN_FOLDER]");

  // The options decide whether a display is needed, so they are read before Qt looks for one.
  QStringList arguments;
  for (const char* argument : std::span(argv, argc)) arguments << argument;
  parser.parse(arguments);
  if (parser.isSet("report") || parser.isSet("out") || parser.isSet(help) ||
      parser.isSet(showVersion)) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("ballast");
  QApplication::setApplicationName("ballast");
  QApplication::setApplicationVersion(version());
  if (!parser.parse(QApplication::arguments())) throw InputError(parser.errorText().toStdString());
  parser.process(application);  // answers --help and --version

  if (!parser.isSet("report") && !parser.isSet("out"))
    return openWindow(parser.positionalArguments().value(0));
  report(parser.value("report"), parser.value("out"));
  return 0;
}

}  // namespace
}  // namespace ballast

int main(int argc, char** argv) {
  return ballast::exitStatusOf("ballast", [&] { return ballast::runProgram(argc, argv); });
}
