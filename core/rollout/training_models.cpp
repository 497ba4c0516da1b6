#include "core/rollout/training_models.h"

#include "core/base/error.h"

namespace ballast {

std::vector<UncertainParameter> resolve(const Uncertainty& uncertainty, const Task& task) {
  std::vector<UncertainParameter> resolved;
  for (const auto& entry : uncertainty) {
    underKey("uncertainty." + entry.first, [&] {
      const int index = task.parameterIndex(entry.first);
      const Parameter& parameter = task.parameters()[index];
      if (std::ranges::count(resolved, index, &UncertainParameter::index) > 0) {
        throw SettingError("", parameter.name + " has two distributions");
      }
      resolved.push_back({index, Density(entry.second, parameter.nominal, parameter.valid)});
    });
  }
  std::ranges::sort(resolved, {}, &UncertainParameter::index);
  return resolved;
}

std::vector<ParameterValues> backupModels(const Task& task, const RobustnessSettings& settings,
                                          uint32_t seed) {
  return drawModels(resolve(settings.uncertainty, task), task.nominalValues(), settings.models,
                    Random(seed, Purpose::ModelSets, 0));
}

std::vector<ParameterValues> randomizedModels(const Task& task, const RobustnessSettings& settings,
                                              uint32_t seed) {
  // Picking from models built once is far quicker than building one for every step.
  constexpr int kRandomizedModels = 1024;
  return drawModels(resolve(settings.uncertainty, task), task.nominalValues(), kRandomizedModels,
                    Random(seed, Purpose::ModelSets, 1));
}

std::vector<Mechanism> built(const Task& task, const std::vector<ParameterValues>& models) {
  std::vector<Mechanism> mechanisms;
  mechanisms.reserve(models.size());
  for (const ParameterValues& values : models)
    mechanisms.push_back(task.model(values, task.settings().engine));
  return mechanisms;
}

}  // namespace ballast
