#include "core/rollout/training.h"

namespace ballast {

void Training::values(const Rows<float>& observations, std::vector<double>& results) const {
  Rows<float> inputs;
  Rows<float> outputs;
  policy.scaling.apply(observations, inputs);
  if (critic && critic->sizes().front() > inputs.width()) {
    Rows<float> actions;
    policy.act(observations, {}, actions);
    for (float& action : actions.all()) action = std::clamp(action, -1.0F, 1.0F);
    sideBySide(Rows(inputs), actions, inputs);
  }
  (critic ? *critic : policy.network).forward(inputs, outputs);
  results.resize(outputs.count());
  for (int row = 0; row < outputs.count(); ++row) results[row] = std::ranges::max(outputs[row]);
}

void sideBySide(const Rows<float>& left, const Rows<float>& right, Rows<float>& both) {
  both.resize(left.count(), left.width() + right.width());
  float* next = both.data();
  for (int row = 0; row < left.count(); ++row) {
    for (const float value : left[row]) *next++ = value;
    for (const float value : right[row]) *next++ = value;
  }
}

}  // namespace ballast
