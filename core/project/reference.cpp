#include "core/project/reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/project/project.h"
#include "core/tasks/body_plan.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

std::string rangeText(Range range, const std::string& unit) {
  return fmt::format("{} to {}{}{}", range.low, range.high, unit.empty() ? "" : " ", unit);
}

std::string allowedText(const Field& field) {
  if (const auto* chosen = std::get_if<Choice>(&field.value)) {
    std::vector<std::string> names;
    for (const Option& option : chosen->options) names.push_back("`" + option.name + "`");
    return fmt::format("{}", fmt::join(names, ", "));
  }
  if (std::holds_alternative<bool*>(field.value)) return "`true`, `false`";
  if (std::holds_alternative<std::string*>(field.value)) return "text";
  return rangeText(field.range, field.unit);
}

std::string section(const std::string& heading, const Fields& all) {
  std::string text =
      fmt::format("\n## {}\n\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n", heading);
  for (const Field& field : all) {
    text += fmt::format("| `{}` | `{}` | {} | {} |\n", field.key, valueText(field),
                        allowedText(field), field.help);
  }
  return text;
}

template <class Settings>
std::string section(const std::string& heading, Settings settings) {
  return section(heading, fields(settings));
}

std::string taskSection(const std::string& name) {
  const Task task(defaultTaskSettings(name));
  TaskSettings settings = task.settings();
  const PpoSettings ppo = PpoSettings::forTask(task);
  const ReplayHints& replay = task.spec().training.replay;
  std::string text = fmt::format(
      "\n## Task `{}`\n\nDefaults: `actions` {}; `ppo` iterations {}, gamma {}, learning_rate {}; "
      "`dqn`, `ddpg` and `mpo` iterations {}, steps {}, gamma {}; "
      "`pid` {}, {}, {}. An episode has at most {} steps, the floor is {:.6g}, the reference "
      "{:.6g}, and success starts at {:.6g}.\n\n"
      "| Parameter | Nominal | Allowed |\n|---|---|---|\n",
      name, optionOf(settings.actions).name, ppo.iterations, ppo.gamma, ppo.learningRate,
      replay.iterations, replay.steps, replay.gamma, settings.pid.proportional,
      settings.pid.integral, settings.pid.derivative, task.spec().maxSteps, task.spec().floor,
      task.spec().reference, task.spec().success);
  for (const Parameter& parameter : task.parameters()) {
    text += fmt::format("| `{}` | {} | {} |\n", parameter.name, parameter.nominal,
                        rangeText(parameter.valid, parameter.unit));
  }
  return text;
}

}  // namespace

std::string settingsReference() {
  const TaskSettings task = defaultTaskSettings("cartpole");
  std::string text =
      "# Settings\n\n`ballast-cli settings` prints this page. The defaults are CartPole's; the "
      "sections on the tasks give the others'.\n";
  text += section("Project", Project{});
  text += section("`[task]`", task);
  text += section("`[task]` table `gap`", task.gap);
  text += section("`[task]` table `pid`", task.pid);
  text += section("`[[agent]]`", Agent{});
  LearnerSettings learners = LearnerSettings::forTask(Task(task));
  for (const Learner learner : kLearners) {
    text += section(fmt::format("`[[agent]]` table `{}`", optionOf(learner).name),
                    fields(learners, learner));
  }
  text += section("`[[agent]]` table `uncertainty.PARAMETER`", Distribution{});
  text += section("`[[sweep]]`", Sweep{});
  text += section("`[[transfer]]`", Transfer{});
  text += section("`[breaking_points]`", BreakingSettings{.enabled = true});
  text += section("`[[vary]]`", Vary{});
  text += section("`[lab]`", LabSettings{});
  text += section("`[lab]` table `grid`", GridWorld{});
  text += section("`[lab]` table `data`", DataSettings{});
  text += section("`[lab]` table `learning`", LearningSettings{});
  text += section("Mechanism file", BodyPlan{});
  text += section("Mechanism file: `[[link]]`", LinkPlan{});
  for (const Option& option : taskOptions()) {
    if (option.name != kCustomTask) text += taskSection(option.name);
  }
  return text;
}

}  // namespace ballast
