#pragma once

#include "widgets/model/session.h"

class QMenu;

// Bringing policies in and taking them out, with the dialogs that each needs.
namespace ballast {

/// Adds the file as an agent, and looks for where it fails. Any problem leaves the project as it
/// is.
void importPolicy(QWidget* parent, Session& session, const std::filesystem::path& file);
void askAndImportPolicy(QWidget* parent, Session& session);

/// Saves the selected agent's policy of the selected seed. `extension` is "onnx", "pt" or "policy".
void askAndExportPolicy(QWidget* parent, Session& session, const QString& extension);
/// An entry for each of those.
void addExportActions(QMenu* menu, QWidget* parent, Session& session);

/// Asks whether the program may run, and remembers a yes until the window closes.
bool askToTrust(QWidget* parent, const TorchProgram& program);

}  // namespace ballast
