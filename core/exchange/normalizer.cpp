#include "core/exchange/normalizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/exchange/tensor.h"

namespace ballast {

Normalizers findNormalizers(const std::filesystem::path& policy) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::absolute(policy).parent_path();
  const std::string name = policy.stem().string();
  std::vector<fs::path> places = {folder / (name + ".vecnormalize.pkl"),
                                  folder / name / "vecnormalize.pkl"};
  if (name.ends_with("_steps")) {
    // rl_model_1000_steps.zip has rl_model_vecnormalize_1000_steps.pkl.
    const size_t count = name.rfind('_', name.rfind('_') - 1) + 1;
    places.push_back(folder /
                     (name.substr(0, count) + "vecnormalize_" + name.substr(count) + ".pkl"));
  }
  if (name == "best_model" || name.starts_with("rl_model_")) {
    // RL Zoo's folder for a run is ENV_1, and the statistics are in ENV inside it.
    const std::string run = folder.filename().string();
    places.push_back(folder / run.substr(0, run.rfind('_')) / "vecnormalize.pkl");
  }
  const auto found = std::ranges::find_if(
      places, [](const fs::path& place) { return fs::is_regular_file(place); });
  if (found != places.end()) return {*found};

  Normalizers normalizers;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string other = lowerCase(file.filename().string());
    // Those that are named after another policy are that one's.
    if (other.ends_with(".pkl") && other.find("norm") != std::string::npos &&
        !other.ends_with(".vecnormalize.pkl") && !other.ends_with("_steps.pkl"))
      normalizers.others.push_back(file);
  }
  return normalizers;
}

void normalize(const Pickled& normalizer, Training& training) {
  const double epsilon = normalizer.at("epsilon").number;
  const auto inverseDeviation = [&](double variance) {
    const double factor = 1 / std::sqrt(variance + epsilon);
    if (!(factor > 1e-30 && factor < 1e30))
      throw InputError("the normalizer's variances are damaged");
    return static_cast<float>(factor);
  };
  if (normalizer.at("norm_reward").number != 0) {
    const std::vector<double> variance = numpyValues(normalizer.at("ret_rms").at("var"));
    const float unit = variance.empty() ? 1 : 1 / inverseDeviation(variance[0]);
    if (training.critic) training.critic->scaleOutputs(unit);
    if (training.actsByValue) training.policy.network.scaleOutputs(unit);
  }
  if (normalizer.at("norm_obs").number == 0) return;
  const std::vector<double> mean = numpyValues(normalizer.at("obs_rms").at("mean"));
  const std::vector<double> variance = numpyValues(normalizer.at("obs_rms").at("var"));
  Scaling& scaling = training.policy.scaling;
  if (mean.size() != scaling.centre.size() || variance.size() != mean.size()) {
    throw InputError(fmt::format("its normalizer is for {} observations, and it has {}",
                                 mean.size(), scaling.centre.size()));
  }
  for (size_t i = 0; i < mean.size(); ++i) {
    if (!(std::abs(mean[i]) < 1e30)) throw InputError("the normalizer's means are damaged");
    scaling.centre[i] = static_cast<float>(mean[i]);
    scaling.factor[i] = inverseDeviation(variance[i]);
  }
  const double limit = normalizer.at("clip_obs").number;
  if (limit > 0 && limit < 1e30) scaling.limit = static_cast<float>(limit);
}

bool reproduces(const Pickled& normalizer, Training training, const std::vector<double>& lastSeen) {
  if (normalizer.find("old_obs") == nullptr) return false;
  const std::vector<double> raw = numpyValues(normalizer.at("old_obs"));
  const int width = training.policy.network.sizes().front();
  if (raw.size() != lastSeen.size() || raw.empty() || raw.size() % width != 0) return false;
  normalize(normalizer, training);
  Rows<float> rows(static_cast<int>(raw.size()) / width, width);
  std::ranges::copy(raw, rows.data());
  training.policy.scaling.apply(Rows(rows), rows);
  return std::ranges::equal(rows.all(), lastSeen,
                            [](double a, double b) { return std::abs(a - b) < 1e-4; });
}

}  // namespace ballast
