#include "core/learn/validation.h"

namespace ballast {

Validation::Validation(const Task& task, const RobustnessSettings& robustness, uint32_t seed)
    : task_(task), seed_(seed) {
  models_ = built(task, robustness.kind == Robustness::Nominal
                            ? std::vector<ParameterValues>{task.nominalValues()}
                            : backupModels(task, robustness, seed));
  if (backupOf(robustness.kind) != Backup::ObservedStep) {
    nature_ = natureOf(robustness, models_.size(), seed);
  }
}

double Validation::score(const Policy& policy, const std::stop_token& stop) const {
  const int count = static_cast<int>(models_.size());
  const int episodesEach = std::max(8, 32 / count);
  Episodes episodes(task_, task_.settings().engine);
  for (int model = 0; model < count; ++model) {
    for (int episode = 0; episode < episodesEach; ++episode) {
      episodes.add({&models_[model], task_.settings().trainingNoise,
                    Random(seed_, Purpose::Validation, 0, episode),
                    Random(seed_, Purpose::Validation, 1, episode), model});
    }
  }
  std::vector<double> totals(count);
  episodes.playOut(policy, stop, [&](int row) { totals[episodes.id(row)] += episodes.score(row); });
  return nature_.value(totals) / episodesEach;
}

}  // namespace ballast
