#include "core/tasks/catalog.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace ballast {
namespace {

struct Entry {
  Option option;
  std::unique_ptr<Rules> (*make)(const TaskSettings&);
  Actions thesisActions;
  std::optional<Actions> gymnasiumActions;  ///< Empty if the task has no such preset.
  PidGains pid;
};

const std::vector<Entry>& catalog() {
  using enum Actions;
  static const std::vector<Entry> kEntries = {
      {{"cartpole", "CartPole", "Balance a pole on a cart."},
       makeCartPole,
       Discrete,
       Discrete,
       {0.5, 0, 0.1}},
      {{"pendulum", "Pendulum", "Swing a pendulum up with a weak motor, and hold it there."},
       makePendulum,
       Continuous,
       Continuous,
       {2, 0, 0.2}},
      {{"acrobot", "Acrobot", "Swing two links above a line, with a motor at the elbow only."},
       makeAcrobot,
       Continuous,
       Discrete,
       {1, 0, 0.1}},
      {{"reacher", "Reacher", "Move the tip of a two-link arm to a target."},
       makeReacher,
       Continuous,
       {},
       {4, 0, 0.5}},
      {{"hopper", "Hopper", "Hop forward on one leg."}, makeHopper, Continuous, {}, {1, 0, 0.02}},
      {{std::string(kCustomTask), "Own mechanism", "A mechanism described in a TOML file."},
       makeCustom,
       Continuous,
       {},
       {1, 0, 0.02}},
  };
  return kEntries;
}

const Entry& entryFor(std::string_view name) {
  std::vector<std::string> names;
  for (const Entry& entry : catalog()) {
    if (entry.option.name == lowerCase(trimmed(name))) return entry;
    names.push_back(entry.option.name);
  }
  throw SettingError("name", unknownName("task", name, names));
}

}  // namespace

std::vector<Option> taskOptions() {
  std::vector<Option> all;
  for (const Entry& entry : catalog()) all.push_back(entry.option);
  return all;
}

TaskSettings defaultTaskSettings(std::string_view name, Preset preset) {
  const Entry& entry = entryFor(name);
  return {.name = entry.option.name,
          .preset = preset,
          .actions = preset == Preset::Gymnasium
                         ? entry.gymnasiumActions.value_or(entry.thesisActions)
                         : entry.thesisActions,
          .pid = entry.pid};
}

bool hasGymnasiumPreset(std::string_view name) {
  return entryFor(name).gymnasiumActions.has_value();
}

std::unique_ptr<Rules> makeRules(const TaskSettings& settings) {
  const Entry& entry = entryFor(settings.name);
  if (settings.preset == Preset::Gymnasium && !entry.gymnasiumActions) {
    throw SettingError("preset", "only cartpole, pendulum and acrobot have a gymnasium preset");
  }
  if (settings.balance && settings.name != "acrobot") {
    throw SettingError("balance", "only acrobot has this setting");
  }
  if (settings.mechanism.empty() == (settings.name == kCustomTask)) {
    throw SettingError("mechanism", "the task \"custom\", and no other, needs a mechanism file");
  }
  return entry.make(settings);
}

}  // namespace ballast
