#include <fmt/format.h>

#include <numeric>

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/project/policy_file.h"
#include "core/project/project_file.h"

namespace ballast::cli {
namespace {

std::vector<double> parseNumbers(const std::string& option, const std::string& text, size_t count) {
  std::vector<double> numbers;
  for (const std::string& part : split(text, ',')) {
    const auto number = parseNumber(part);
    if (!number || !std::isfinite(*number)) {
      throw InputError(fmt::format("{}: \"{}\" is not a finite number", option, part));
    }
    numbers.push_back(*number);
  }
  if (numbers.size() != count) {
    throw InputError(fmt::format("{}: this task needs {} number{}, not {}", option, count,
                                 count == 1 ? "" : "s", numbers.size()));
  }
  return numbers;
}

/// The options are a `[task]` table by other means, so the project's reader checks them.
TaskSettings taskSettings(const RolloutArguments& arguments, const std::string& actions) {
  const bool isFile = lowerCase(arguments.task).ends_with(".toml");
  std::vector<std::string> settings = {
      (isFile ? "task.mechanism=" : "task.name=") + quotedText(arguments.task),
      "task.preset=" + quotedText(arguments.preset), "task.engine=" + quotedText(arguments.engine)};
  if (!actions.empty()) settings.push_back("task.actions=" + quotedText(actions));
  for (const std::string& value : arguments.parameters)
    settings.push_back("task.parameters." + value);
  for (const std::string& value : arguments.overrides) {
    settings.push_back(value.starts_with("task.") ? value : "task." + value);
  }
  return parseProject("", {"the task", ".", settings}).task;
}

Rows<double> fixedAction(const Task& task, const std::string& text) {
  const ActionSpace space = task.actionSpace();
  Rows<double> action(1, space.width());
  action.setRow(0, parseNumbers("--action", text, space.width()));
  const double first = action[0][0];
  if (space.discrete && (first != std::floor(first) || first < 0 || first >= space.size)) {
    throw InputError(
        fmt::format("--action: a discrete action is an index from 0 to {}; for a "
                    "force, add --actions continuous",
                    space.size - 1));
  }
  if (!space.discrete) {
    for (double& value : action[0]) value /= task.spec().actionUnit;
  }
  return action;
}

class Printer {
 public:
  Printer(const Task& task, const Mechanism& model) : task_(task), order_(task.spec().stateOrder) {
    if (order_.empty()) {
      order_.resize(2 * model.jointCount() + task.spec().memory);
      std::iota(order_.begin(), order_.end(), 0);
    }
  }

  /// Where each printed number of a state is in the simulator's state.
  const std::vector<int>& order() const { return order_; }

  void header() const {
    std::vector<Entry> row = {"step"};
    const auto add = [&](const char* prefix, size_t count) {
      for (size_t i = 0; i < count; ++i) row.emplace_back(fmt::format("{}_{}", prefix, i));
    };
    add("state", order_.size());
    add("obs", task_.spec().observations.size());
    add("action", task_.actionSpace().width());
    row.insert(row.end(), {"reward", "terminated"});
    print(row);
  }

  std::vector<Entry> startRow(int step, const Episodes& episode) const {
    std::vector<Entry> row = {step};
    for (const int index : order_) row.emplace_back(episode.state(0)[index]);
    for (const float value : episode.observations()[0]) row.emplace_back(double{value});
    return row;
  }

  void finishRow(std::vector<Entry> row, std::span<const double> action,
                 const Outcome& outcome) const {
    const bool discrete = task_.actionSpace().discrete;
    for (const double value : action) {
      row.emplace_back(discrete ? value : std::clamp(value, -1.0, 1.0) * task_.spec().actionUnit);
    }
    row.insert(row.end(), {outcome.reward, outcome.terminated ? 1 : 0});
    print(row);
  }

  void lastRow(std::vector<Entry> row) const {
    row.resize(row.size() + task_.actionSpace().width() + 2);
    print(row);
  }

 private:
  static void print(const std::vector<Entry>& row) {
    std::string line;
    appendCsvRow(line, row);
    fmt::print("{}", line);
  }

  const Task& task_;
  std::vector<int> order_;
};

}  // namespace

void rollout(const RolloutArguments& arguments) {
  std::optional<PieceContent> loaded;
  if (!arguments.policy.empty()) loaded = loadPolicy(arguments.policy);
  TaskSettings settings = taskSettings(arguments, arguments.actions);
  // A network says by its shape whether it is discrete, unless its outputs could be either.
  const auto* network = loaded ? std::get_if<Training>(&*loaded) : nullptr;
  if (network != nullptr && arguments.actions.empty()) {
    const ActionSpace space = network->policy.space;
    const bool discrete =
        space.discrete || (settings.actions == Actions::Discrete && space.size > 1);
    if (discrete != (settings.actions == Actions::Discrete))
      settings = taskSettings(arguments, discrete ? "discrete" : "continuous");
  }
  const Task task(settings);
  if (loaded) fitToTask(*loaded, task);
  const Policy* policy = loaded ? policyIn(*loaded) : nullptr;
  Rows<double> action =
      loaded ? Rows<double>(1, task.actionSpace().width()) : fixedAction(task, arguments.action);

  const TestWorld world(task, {task.nominalValues()}, settings.engine);
  const Printer printer(task, world.model());
  Episodes episode(task, settings.engine);
  episode.add(world.start(arguments.seed, 0));
  if (!arguments.state.empty()) {
    const std::vector<double> given =
        parseNumbers("--state", arguments.state, printer.order().size());
    std::vector<double> state(given.size());
    for (size_t i = 0; i < given.size(); ++i) state[printer.order()[i]] = given[i];
    episode.setState(0, state);
  }

  printer.header();
  Rows<float> chosen;
  int step = 0;
  for (; step < arguments.steps.value_or(task.spec().maxSteps) && !episode.outcome(0).terminated;
       ++step) {
    if (policy != nullptr) {
      policy->act(episode.observations(), episode.streams(), chosen);
      std::ranges::copy(chosen[0], action.data());
    }
    const std::vector<Entry> row = printer.startRow(step, episode);
    episode.command(action);
    episode.advance();
    if (episode.outcome(0).diverged) {
      printer.lastRow(row);
      throw std::runtime_error(fmt::format("the simulation diverged in step {}", step));
    }
    printer.finishRow(row, action[0], episode.outcome(0));
  }
  printer.lastRow(printer.startRow(step, episode));
}

}  // namespace ballast::cli
