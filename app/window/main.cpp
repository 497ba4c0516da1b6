#include <QApplication>
#include <QCommandLineParser>
#include <QScreen>
#include <QSettings>
#include <QStandardPaths>

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/project/run_folder.h"
#include "widgets/figures/report.h"
#include "widgets/model/recovery.h"
#include "widgets/shell/main_window.h"
#include "widgets/style/controls.h"
#include "widgets/style/theme.h"
#include "widgets/views/dialogs.h"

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

/// Unsaved work from a window that crashed comes before anything but a file that was asked for.
bool restoreWork(Recovery& recovery, MainWindow& window) {
  bool restored = false;
  attempt(&window, QObject::tr("Unsaved work from a crash was not restored"),
          [&] { restored = recovery.restore(); });
  if (restored)
    showError(&window, QObject::tr("Ballast did not close properly"),
              QObject::tr("Your unsaved changes are back. Save them to keep them."));
  return restored;
}

int openWindow(const QCommandLineParser& options) {
  Theme::apply(QSettings().value("dark").toBool());
  Session session(
      QApplication::applicationDirPath() + "/ballast-cli",
      toPath(QStandardPaths::writableLocation(QStandardPaths::CacheLocation)) / "results");
  MainWindow window(session);
  if (options.isSet("present")) {
    const bool presents = window.present(options.value("present"));
    for (QScreen* screen : QApplication::screens()) {
      if (screen == QApplication::primaryScreen() || screen->name() == options.value("screen"))
        window.setGeometry(screen->geometry());
    }
    presents ? window.showFullScreen() : window.show();
    return QApplication::exec();
  }
  Recovery recovery(
      session.document(),
      QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recovery");
  const QString path = options.positionalArguments().value(0);
  if (!path.isEmpty() || !restoreWork(recovery, window)) window.start(path);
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
       {"out", "A PDF, or a folder for every chart as PNG and CSV.", "FILE.pdf|FOLDER"},
       {"present", "Show a lesson on the whole screen.", "LESSON.md"},
       {"screen", "The screen to present on.", "NAME"}});
  parser.addPositionalArgument("path", "A project file, a run folder, a policy or a lesson.",
                               "[PROJECT.toml | RUN_FOLDER | POLICY | LESSON.md]");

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

  if (!parser.isSet("report") && !parser.isSet("out")) return openWindow(parser);
  report(parser.value("report"), parser.value("out"));
  return 0;
}

}  // namespace
}  // namespace ballast

int main(int argc, char** argv) {
  return ballast::exitStatusOf("ballast", [&] { return ballast::runProgram(argc, argv); });
}
