#pragma once

#include "core/tasks/rules.h"

namespace ballast {

/// The name of the task that a mechanism file describes.
constexpr std::string_view kCustomTask = "custom";

/// The built-in tasks, and last the custom one.
std::vector<Option> taskOptions();

/// Settings on which the task learns well. `name` may have any letter case.
/// Throws SettingError for an unknown name.
TaskSettings defaultTaskSettings(std::string_view name, Preset preset = Preset::Thesis);

bool hasGymnasiumPreset(std::string_view name);

std::unique_ptr<Rules> makeRules(const TaskSettings& settings);

// One file each.
std::unique_ptr<Rules> makeCartPole(const TaskSettings& settings);
std::unique_ptr<Rules> makePendulum(const TaskSettings& settings);
std::unique_ptr<Rules> makeAcrobot(const TaskSettings& settings);
std::unique_ptr<Rules> makeReacher(const TaskSettings& settings);
std::unique_ptr<Rules> makeHopper(const TaskSettings& settings);
std::unique_ptr<Rules> makeCustom(const TaskSettings& settings);

}  // namespace ballast
