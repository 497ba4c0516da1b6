#include "core/rollout/policy.h"

#include <Eigen/Core>
#include <cmath>

namespace ballast {

Scaling Scaling::forTask(const Task& task) {
  Scaling scaling;
  for (const Signal& signal : task.spec().observations) {
    scaling.centre.push_back(static_cast<float>(signal.centre));
    scaling.factor.push_back(static_cast<float>(1 / signal.spread));
  }
  return scaling;
}

void Scaling::apply(const Rows<float>& observations, Rows<float>& scaled) const {
  const int count = observations.count();
  const int width = observations.width();
  scaled.resize(count, width);
  // Four columns at a time make one vector. The last four may overlap those before.
  constexpr int kChunk = 4;
  using Chunk = Eigen::Array<float, kChunk, 1>;
  for (int column = 0; width >= kChunk && column < width; column += kChunk) {
    const int first = std::min(column, width - kChunk);
    const Chunk offset(&centre[first]);
    const Chunk multiple(&factor[first]);
    const float* from = observations.data() + first;
    float* to = scaled.data() + first;
    for (int row = 0; row < count; ++row, from += width, to += width)
      Chunk::Map(to) = (Chunk::Map(from) - offset) * multiple;
  }
  for (int i = 0; width < kChunk && i < width; ++i) {
    for (int row = 0; row < count; ++row)
      scaled[row][i] = (observations[row][i] - centre[i]) * factor[i];
  }
  if (std::isinf(limit)) return;
  for (float& value : scaled.all()) value = std::clamp(value, -limit, limit);
}

MlpPolicy MlpPolicy::forTask(const Task& task, Mlp actor) {
  MlpPolicy policy(Scaling::forTask(task), std::move(actor), task.actionSpace());
  const double unit = task.spec().actionUnit;
  if (!policy.space.discrete && unit != 1) policy.units.assign(policy.space.size, {-unit, unit});
  return policy;
}

void MlpPolicy::act(const Rows<float>& observations, std::span<Random> /*streams*/,
                    Rows<float>& actions) const {
  thread_local Rows<float> scaled;
  thread_local Rows<float> logits;
  scaling.apply(observations, scaled);
  network.forward(scaled, space.discrete ? logits : actions);
  if (!space.discrete) return squash(actions);
  actions.resize(observations.count(), 1);
  // Without a branch: the best choice flips too often for the processor to predict it.
  for (int i = 0; i < actions.count(); ++i) {
    const float* row = logits[i].data();
    int best = static_cast<int>(space.size > 1 && row[1] > row[0]);
    for (int choice = 2; choice < space.size; ++choice)
      best += (choice - best) * static_cast<int>(row[choice] > row[best]);
    actions.data()[i] = static_cast<float>(best);
  }
}

bool MlpPolicy::fits(const Task& task) const {
  return scaling.centre.size() == task.spec().observations.size() && space == task.actionSpace();
}

void MlpPolicy::squash(Rows<float>& outputs) const {
  if (!squashes) return;
  for (float& output : outputs.all())
    output = std::tanh(std::clamp(output, -squashLimit, squashLimit));
}

float MlpPolicy::outputLimit() const {
  const bool unbounded = !units.empty() && std::isinf(units[0].high);
  return squashes || unbounded ? squashLimit : 1;
}

Scaling MlpPolicy::unitScaling() const {
  Scaling result = {std::vector<float>(space.size, 0), std::vector<float>(space.size, 1)};
  for (size_t i = 0; i < units.size() && std::isfinite(units[i].high); ++i) {
    result.centre[i] = static_cast<float>((units[i].high + units[i].low) / 2);
    result.factor[i] = static_cast<float>((units[i].high - units[i].low) / 2);
  }
  return result;
}

void MlpPolicy::actInUnits(const Rows<float>& observations, Rows<float>& actions) const {
  act(observations, {}, actions);
  if (space.discrete) return;
  const Scaling unit = unitScaling();
  const float limit = squashes ? 1 : outputLimit();
  for (int row = 0; row < actions.count(); ++row) {
    for (int i = 0; i < space.size; ++i)
      actions[row][i] =
          std::clamp(actions[row][i], -limit, limit) * unit.factor[i] + unit.centre[i];
  }
}

void RandomPolicy::act(const Rows<float>& observations, std::span<Random> streams,
                       Rows<float>& actions) const {
  actions.resize(observations.count(), space_.width());
  for (int row = 0; row < actions.count(); ++row) {
    for (float& action : actions[row]) {
      action = static_cast<float>(space_.discrete ? streams[row].below(space_.size)
                                                  : streams[row].uniform(-1, 1));
    }
  }
}

}  // namespace ballast
