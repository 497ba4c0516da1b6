#include "core/base/files.h"
#include "core/tasks/catalog.h"
#include "core/tasks/mechanism_file.h"
#include "widgets/forms/form.h"
#include "widgets/views/dialogs.h"

namespace ballast {
namespace {

/// A new preset brings its own actions and nominal values, so the rest of the project must follow.
void followPreset(const Project& before, Project& after) {
  if (after.task.preset == before.task.preset) return;
  after.task.actions = defaultTaskSettings(after.task.name, after.task.preset).actions;
  after = withTask(before, after.task);
}

/// The project stores only the values that differ from the task's own.
void dropUnchangedParameters(const Project& /*before*/, Project& after) {
  TaskSettings plain = after.task;
  plain.parameters.clear();
  const Task task(plain);
  std::erase_if(after.task.parameters, [&](const auto& entry) {
    return task.parameters()[task.parameterIndex(entry.first)].nominal == entry.second;
  });
}

Fields parameterFields(Project& project) {
  const Task task(project.task);
  project.task.parameters.clear();
  Fields all;
  for (const Parameter& parameter : task.parameters()) {
    double& value = project.task.parameters[parameter.name] = parameter.nominal;
    all.push_back({parameter.name, parameter.label, &value, parameter.valid, parameter.unit});
  }
  return all;
}

class TaskForm final : public Form {
 public:
  explicit TaskForm(Session& session) : Form(session) {
    add(makeFields([](Project& project) { return fields(project); }));
    addHeading(tr("Task"));
    addTaskChoice();
    add(makeFields([](Project& project) { return fields(project.task); }, followPreset));
    if (document().project().task.actions == Actions::Position) {
      addHeading(tr("Position control"));
      add(makeFields([](Project& project) { return fields(project.task.pid); }));
    }
    addFolded(tr("Reality gap on Bullet"), [this] {
      return makeFields([](Project& project) { return fields(project.task.gap); });
    });
    addFolded(tr("Breaking points"), [this] {
      return makeFields([](Project& project) { return fields(project.breaking); });
    });
    addFolded(tr("Nominal values"),
              [this] { return makeFields(parameterFields, dropUnchangedParameters); });
  }

 private:
  void addTaskChoice() {
    auto* box = new ComboBox(tr("Task"));
    addRow(tr("System"), box);
    const auto display = [this, box] {
      const std::vector<Option> tasks = taskOptions();
      QStringList labels;
      for (const Option& task : tasks)
        labels << qt(task.label) + (task.name == kCustomTask ? "…" : "");
      const auto current = std::ranges::find(tasks, document().project().task.name, &Option::name);
      box->setItems(labels, static_cast<int>(current - tasks.begin()));
    };
    onRefresh(display);
    connect(box, &QComboBox::activated, this, [this, display](int index) {
      chooseTask(taskOptions()[index].name);
      display();
    });
  }

  void chooseTask(const std::string& name) {
    std::optional<std::filesystem::path> file;
    if (name == kCustomTask) {
      file = askFileToOpen(window(), tr("Open a mechanism"), tr("Mechanism (*.toml)"));
      if (!file) return;
    } else if (name == document().project().task.name) {
      return;
    }
    document().edit(tr("Change the task"), [&](Project& project) {
      TaskSettings task = defaultTaskSettings(name);
      task.gap = project.task.gap;
      if (file) {
        task.mechanism = readFile(*file, kMegabyte);
        readMechanism(task.mechanism, file->string());
      }
      project = withTask(project, task);
      project.mechanismFile = file.value_or("");
    });
  }
};

}  // namespace

Form* makeTaskForm(Session& session) { return new TaskForm(session); }

}  // namespace ballast
