#include "core/robust/model_set.h"

#include <numeric>

namespace ballast {
namespace {

using ModelList = std::vector<std::vector<double>>;

/// Every combination of values, or nothing if there are more than `most`.
ModelList allCombinations(const std::vector<UncertainParameter>& uncertain,
                          const std::vector<double>& nominal, size_t most) {
  ModelList models = {nominal};
  for (const auto& [index, density] : uncertain) {
    const std::vector<double> atoms = density.atoms();
    if (atoms.size() * models.size() > most) return {};
    ModelList extended;
    for (const std::vector<double>& model : models) {
      for (const double value : atoms) extended.emplace_back(model)[index] = value;
    }
    models = std::move(extended);
  }
  return models;
}

}  // namespace

ModelList drawModels(const std::vector<UncertainParameter>& uncertain,
                     const std::vector<double>& nominal, int count, Random random) {
  ModelList models = allCombinations(uncertain, nominal, count);
  if (!models.empty()) return models;

  models.assign(count, nominal);
  std::vector<int> slices(count);
  for (const auto& [index, density] : uncertain) {
    std::iota(slices.begin(), slices.end(), 0);
    random.shuffle(slices);
    for (int k = 0; k < count; ++k) {
      models[k][index] = density.quantile((slices[k] + random.uniform()) / count);
    }
  }
  return models;
}

}  // namespace ballast
