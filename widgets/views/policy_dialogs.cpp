#include "widgets/views/policy_dialogs.h"

#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

#include "core/base/error.h"
#include "core/project/policy_file.h"
#include "core/tasks/catalog.h"
#include "widgets/model/edits.h"
#include "widgets/style/controls.h"
#include "widgets/views/dialogs.h"

namespace ballast {

bool askToTrust(QWidget* parent, const TorchProgram& program) {
  if (program.isTrusted()) return true;
  QMessageBox box(QMessageBox::Warning, QObject::tr("Run this program?"),
                  QObject::tr("This TorchScript file is a program, not a plain MLP: %1.\n\nRunning "
                              "it lets it do whatever you "
                              "can on this computer. Run it only if you trust where it came from.")
                      .arg(qt(program.reason())),
                  QMessageBox::Yes | QMessageBox::No, parent);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::No);
  if (box.exec() != QMessageBox::Yes) return false;
  TorchProgram::trust(program.fingerprint());
  return true;
}

namespace {

void addAndTest(QWidget* parent, Session& session, const std::filesystem::path& file) {
  const Task task(session.project().task);
  const FittedPolicy policy = loadPolicyFor(file, task);
  if (const auto* program = std::get_if<TorchProgram>(&policy.content)) {
    if (!askToTrust(parent, *program)) return;
    // Only a run shows whether a program has the task's shape.
    Rows<float> action;
    program->act(Rows<float>(1, static_cast<int>(task.spec().observations.size())), {}, action);
  }
  if (!addPolicyFile(session, file, policy.checksum)) return;
  const Selection& selection = session.selection();
  session.run(QObject::tr("Test %1").arg(qt(file.stem())),
              {{selection.setup}, {selection.sweep, Piece::kBreakingPoints}});
  Q_EMIT session.debuggerWanted();
}

void offerOtherTasks(QMessageBox& box, Session& session, const std::filesystem::path& file,
                     const WrongTask& error) {
  for (const TaskSettings& fitting : error.fitting) {
    // Other tools' policies learned on Gymnasium's version of the task, where there is one.
    const bool isForeign = file.extension() != ".policy" && hasGymnasiumPreset(fitting.name);
    TaskSettings task =
        defaultTaskSettings(fitting.name, isForeign ? Preset::Gymnasium : Preset::Thesis);
    task.actions = fitting.actions;
    const QString text =
        isForeign ? QObject::tr("New project on Gymnasium's %1") : QObject::tr("New project on %1");
    QObject::connect(box.addButton(text.arg(qt(Task(task).spec().title)), QMessageBox::AcceptRole),
                     &QPushButton::clicked, &session,
                     [&session, file, task] { Q_EMIT session.policyWantsTask(file, task); });
  }
}

}  // namespace

void importPolicy(QWidget* parent, Session& session, const std::filesystem::path& file) {
  const QString failure = QObject::tr("The policy was not added");
  attempt(parent, failure, [&] {
    try {
      addAndTest(parent, session, file);
    } catch (const WrongTask& error) {
      offerOtherTasks(*showError(parent, failure, error.what()), session, file, error);
    }
  });
}

void askAndImportPolicy(QWidget* parent, Session& session) {
  const auto file = askFileToOpen(parent, QObject::tr("Import a policy"),
                                  QObject::tr("Policy (%1)").arg(qt(policyPatterns())));
  if (file) importPolicy(parent, session, *file);
}

void askAndExportPolicy(QWidget* parent, Session& session, const QString& extension) {
  attempt(parent, QObject::tr("The policy was not exported"), [&] {
    const Selection selection = session.selection();
    const Training* found = session.project().agents.empty()
                                ? nullptr
                                : session.results().training(selection.setup, selection.repeat);
    if (found == nullptr)
      throw InputError(
          "Select an agent that has been trained, or a plain network that was imported.");
    const Training training = *found;
    const QString name = qt(session.results().setups()[selection.setup].agent.name);
    const auto file =
        askFileToSave(parent,
                      QObject::tr("Export %1, seed %2")
                          .arg(name, QString::number(session.results().seedOf(selection.repeat))),
                      name, extension);
    if (!file) return;
    session.background().run([training, file] { exportPolicy(training, *file); },
                             [window = parent->window()](const QString& error) {
                               if (!error.isEmpty())
                                 showError(window, QObject::tr("The policy was not exported"),
                                           error);
                             });
  });
}

void addExportActions(QMenu* menu, QWidget* parent, Session& session) {
  for (const auto& format : {std::pair(QObject::tr("As ONNX…"), "onnx"),
                             {QObject::tr("As TorchScript…"), "pt"},
                             {QObject::tr("As a Ballast policy…"), "policy"}}) {
    menu->addAction(format.first, parent, [parent, &session, extension = format.second] {
      askAndExportPolicy(parent, session, extension);
    });
  }
}

}  // namespace ballast
