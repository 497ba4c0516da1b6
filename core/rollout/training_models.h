#pragma once

#include "core/robust/model_set.h"
#include "core/robust/robustness.h"
#include "core/tasks/task.h"

// The models that one training meets. Each function draws the same ones for the same seed.
namespace ballast {

/// Applies each distribution to its parameter. Throws SettingError with the parameter in the key.
std::vector<UncertainParameter> resolve(const Uncertainty& uncertainty, const Task& task);

/// The models that a backup compares.
std::vector<ParameterValues> backupModels(const Task& task, const RobustnessSettings& settings,
                                          uint32_t seed);

/// The many models that randomisation picks from.
std::vector<ParameterValues> randomizedModels(const Task& task, const RobustnessSettings& settings,
                                              uint32_t seed);

/// Each model, built for the engine that the task trains on.
std::vector<Mechanism> built(const Task& task, const std::vector<ParameterValues>& models);

}  // namespace ballast
