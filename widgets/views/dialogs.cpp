#include "widgets/views/dialogs.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QRegularExpression>
#include <QSettings>

#include "widgets/style/controls.h"

namespace ballast {
namespace {

constexpr const char* kLastFolder = "lastFolder";

std::optional<std::filesystem::path> ask(QFileDialog& dialog) {
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  const QString chosen = dialog.selectedFiles().value(0);
  QSettings().setValue(kLastFolder, QFileInfo(chosen).absolutePath());
  return toPath(chosen);
}

bool mayReplace(QWidget* parent, const std::filesystem::path& file) {
  QMessageBox box(QMessageBox::Warning, QObject::tr("Replace the file?"),
                  QObject::tr("“%1” exists already. Replace it?").arg(qt(file.filename())),
                  QMessageBox::Yes | QMessageBox::No, parent);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::No);
  return box.exec() == QMessageBox::Yes;
}

QString lastFolder() { return QSettings().value(kLastFolder, QDir::currentPath()).toString(); }

}  // namespace

std::optional<std::filesystem::path> askFileToOpen(QWidget* parent, const QString& title,
                                                   const QString& filter) {
  QFileDialog dialog(parent, title, lastFolder(), filter);
  dialog.setFileMode(QFileDialog::ExistingFile);
  return ask(dialog);
}

std::optional<std::filesystem::path> askFileToSave(QWidget* parent, const QString& title,
                                                   const QString& suggestion,
                                                   const QString& extension) {
  QFileDialog dialog(parent, title, lastFolder(),
                     QString("%1 (*.%2)").arg(extension.toUpper(), extension));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(extension);
  const QStringList words =
      suggestion.left(60).split(QRegularExpression(R"([^\p{L}\p{N}]+)"), Qt::SkipEmptyParts);
  dialog.selectFile((words.isEmpty() ? "unnamed" : words.join('-')) + '.' + extension);
  // Some desktops' dialogs ask before the extension is added, and so miss the file that is there.
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  auto file = ask(dialog);
  while (file && QFileInfo::exists(qt(*file)) && !mayReplace(parent, *file)) file = ask(dialog);
  return file;
}

std::optional<std::filesystem::path> askFolder(QWidget* parent, const QString& title) {
  QFileDialog dialog(parent, title, lastFolder());
  dialog.setFileMode(QFileDialog::Directory);
  dialog.setOption(QFileDialog::ShowDirsOnly);
  return ask(dialog);
}

QMessageBox* showError(QWidget* parent, const QString& what, const QString& why) {
  auto* box =
      new QMessageBox(QMessageBox::Warning, what, what + ":\n\n" + why, QMessageBox::Ok, parent);
  box->setTextFormat(Qt::PlainText);
  box->setEscapeButton(QMessageBox::Ok);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->open();
  return box;
}

bool attempt(QWidget* parent, const QString& what, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    showError(parent, what, error.what());
    return false;
  }
}

}  // namespace ballast
