#include "widgets/shell/project_files.h"

#include <QApplication>
#include <QDirIterator>
#include <QMessageBox>
#include <QProgressDialog>
#include <QSettings>
#include <QTemporaryDir>

#include "core/project/policy_file.h"
#include "core/project/project_file.h"
#include "core/project/run_folder.h"
#include "core/report/report_tables.h"
#include "core/tasks/task.h"
#include "widgets/figures/report.h"
#include "widgets/model/edits.h"
#include "widgets/style/controls.h"
#include "widgets/views/dialogs.h"
#include "widgets/views/policy_dialogs.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;
constexpr const char* kRecent = "recentFiles";
constexpr const char* kExamples = ":/projects/";

void remember(const fs::path& path) {
  QStringList recent = QSettings().value(kRecent).toStringList();
  recent.removeAll(qt(fs::absolute(path)));
  recent.prepend(qt(fs::absolute(path)));
  QSettings().setValue(kRecent, recent.mid(0, 10));
}

}  // namespace

/// Examples may name mechanism files, which the core reads from disk.
Project loadProjectOrExample(const QString& path) {
  if (!path.startsWith(kExamples)) return loadProject(toPath(path));
  const QString name = QDir(kExamples).relativeFilePath(path);
  const QTemporaryDir folder;
  for (QDirIterator file(kExamples, QDir::Files, QDirIterator::Subdirectories); file.hasNext();) {
    const QString copy = folder.filePath(QDir(kExamples).relativeFilePath(file.next()));
    QDir().mkpath(QFileInfo(copy).path());
    QFile::copy(file.filePath(), copy);
  }
  Project project = loadProject(toPath(folder.filePath(name)));
  project.mechanismFile.clear();
  return project;
}

ProjectFiles::ProjectFiles(Session& session, QWidget* window) : session_(session), window_(window) {
  connect(
      &session, &Session::policyWantsTask, this,
      [this](const fs::path& file, const TaskSettings& task) {
        if (!mayLeave()) return;
        session_.document().reset({.title = file.stem().string(), .task = task}, {});
        importPolicy(window_, session_, file);
      },
      Qt::QueuedConnection);
}

void ProjectFiles::fill(QMenu* menu) {
  menu->addAction(tr("&New"), QKeySequence::New, this, [this] {
    if (mayLeave()) session_.document().reset({}, {});
  });
  fillExamples(menu->addMenu(tr("New from &example")), {});
  menu->addAction(tr("&Open…"), QKeySequence::Open, this, [this] {
    if (const auto file = askFileToOpen(window_, tr("Open a project"), tr("Project (*.toml)")))
      open(*file);
  });
  menu->addAction(tr("Open a run &folder…"), this, [this] {
    if (const auto folder = askFolder(window_, tr("Open a run folder"))) open(*folder);
  });
  QMenu* recent = menu->addMenu(tr("Open &recent"));
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : QSettings().value(kRecent).toStringList()) {
      recent->addAction(asMenuText(path), this, [this, path] { open(toPath(path)); });
    }
    recent->setEnabled(!recent->isEmpty());
  });
  menu->addSeparator();
  menu->addAction(tr("&Save"), QKeySequence::Save, this, [this] { save(false); });
  menu->addAction(tr("Save &as…"), QKeySequence("Ctrl+Shift+S"), this, [this] { save(true); });
  menu->addSeparator();
  menu->addAction(tr("&Import a policy…"), QKeySequence("Ctrl+I"), this,
                  [this] { askAndImportPolicy(window_, session_); });
  addExportActions(menu->addMenu(tr("Export the selected polic&y")), window_, session_);
  menu->addAction(tr("E&xport a run folder…"), this, &ProjectFiles::exportResults);
  menu->addAction(tr("Export a re&port…"), this, &ProjectFiles::exportReport);
}

void ProjectFiles::fillExamples(QMenu* menu, const QString& folder) {
  const QDir examples(kExamples + folder);
  for (const QFileInfo& entry :
       examples.entryInfoList(QDir::AllEntries, QDir::Name | QDir::DirsLast)) {
    const QString label =
        qt(labelFromName(entry.completeBaseName().replace('-', ' ').toStdString()));
    if (!entry.isDir()) {
      menu->addAction(label, this, [this, name = folder + entry.fileName()] { openExample(name); });
    } else if (entry.fileName() != "mechanisms" && entry.fileName() != "lessons") {
      fillExamples(menu->addMenu(label), folder + entry.fileName() + '/');
    }
  }
}

void ProjectFiles::openExample(const QString& name) {
  if (!mayLeave()) return;
  attempt(window_, tr("The example was not opened"),
          [&] { session_.document().reset(loadProjectOrExample(kExamples + name), {}); });
}

void ProjectFiles::open(const fs::path& path) {
  attempt(window_, tr("The file was not opened"), [&] {
    if (fs::is_directory(path)) return openRunFolder(path);
    if (isPolicyFile(path)) return importPolicy(window_, session_, path);
    // Saving over a run's own record would part it from its results.
    if (isRunRecord(path)) return openRunFolder(fs::absolute(path).parent_path());
    Project project = loadProject(path);
    if (!mayLeave()) return;
    session_.document().reset(std::move(project), fs::absolute(path));
    remember(path);
  });
}

void ProjectFiles::openRunFolder(const fs::path& folder) {
  const auto results = std::make_shared<std::optional<Results>>();
  session_.background().run(
      [results, folder, cache = session_.cache()] {
        *results = ballast::openRunFolder(folder, cache);
      },
      [this, results, folder](const QString& error) {
        if (!*results) showError(window_, tr("The folder was not opened"), error);
        if (!*results || !mayLeave()) return;
        session_.openResults(**results);
        remember(folder);
      });
}

void ProjectFiles::finishTyping() const {
  if (QWidget* focused = window_->focusWidget()) focused->clearFocus();
}

bool ProjectFiles::save(bool askWhere) {
  finishTyping();
  std::optional<fs::path> file = session_.document().file();
  if (askWhere || file->empty()) {
    file = askFileToSave(window_, tr("Save the project"), qt(session_.project().title), "toml");
  }
  return file && attempt(window_, tr("The project was not saved"), [&] {
           session_.document().saveAs(*file);
           remember(*file);
         });
}

bool ProjectFiles::mayLeave() {
  finishTyping();
  if (!session_.document().isModified()) return true;
  QMessageBox box(QMessageBox::Question, tr("Unsaved changes"),
                  tr("Save the changes to “%1”?").arg(qt(session_.project().title)),
                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
  box.setTextFormat(Qt::PlainText);
  const int answer = box.exec();
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
}

void ProjectFiles::exportReport() {
  const auto file =
      askFileToSave(window_, tr("Export a report"), qt(session_.project().title), "pdf");
  if (!file) return;
  // Charts can only be drawn on this thread, so the dialog takes its turn between them.
  QProgressDialog progress(tr("Drawing the report…"), tr("Cancel"), 0, 100, window_);
  progress.setWindowModality(Qt::WindowModal);
  progress.setMinimumDuration(0);
  attempt(window_, tr("The report was not exported"), [&] {
    writePdfReport(Results(session_.results()), *file, [&](double share) {
      progress.setValue(static_cast<int>(99 * share));
      QApplication::processEvents();
      return !progress.wasCanceled();
    });
  });
}

void ProjectFiles::exportResults() {
  const auto folder = askFolder(window_, tr("Choose a folder for the results"));
  if (!folder) return;
  session_.background().run(
      [results = session_.results(), folder] {
        exportRunFolder(results, *folder);
        writeReportTables(results, *folder);
      },
      [this](const QString& error) {
        if (!error.isEmpty()) showError(window_, tr("The results were not exported"), error);
      });
}

}  // namespace ballast
