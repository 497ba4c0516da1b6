#pragma once

#include <QWidget>
#include <filesystem>
#include <functional>
#include <optional>

// The dialogs that several panels share. File dialogs open where the last one ended.
class QMessageBox;

namespace ballast {

std::optional<std::filesystem::path> askFileToOpen(QWidget* parent, const QString& title,
                                                   const QString& filter);
/// Adds the extension where the user left it out, and asks before replacing a file.
std::optional<std::filesystem::path> askFileToSave(QWidget* parent, const QString& title,
                                                   const QString& suggestion,
                                                   const QString& extension);
std::optional<std::filesystem::path> askFolder(QWidget* parent, const QString& title);

QMessageBox* showError(QWidget* parent, const QString& what, const QString& why);

/// Runs `action`. If it throws, tells the user that `what` happened, and why, and returns false.
bool attempt(QWidget* parent, const QString& what, const std::function<void()>& action);

}  // namespace ballast
