#include "core/learn/replay_buffer.h"

namespace ballast {

void ReplayBuffer::add(const Rows<float>& observations, const Rows<float>& actions,
                       const Successors& successors) {
  const int count = observations.count();
  if (added_ == 0) {
    models_ = static_cast<int>(successors.tried.outcomes.size()) / count;
    observations_.resize(capacity_, observations.width());
    actions_.resize(capacity_, actions.width());
    nextObservations_.resize(capacity_ * (models_ + 1), observations.width());
    outcomes_.resize(nextObservations_.count());
  }
  for (int row = 0; row < count; ++row) {
    const auto slot = static_cast<int>(added_++ % capacity_);
    observations_.setRow(slot, observations[row]);
    actions_.setRow(slot, actions[row]);
    int next = slot * (models_ + 1);
    const auto keep = [&](const Branches& branches, int index) {
      nextObservations_.setRow(next, branches.observations[index]);
      outcomes_[next++] = branches.outcomes[index];
    };
    keep(successors.observed, row);
    for (int k = 0; k < models_; ++k) keep(successors.tried, k * count + row);
  }
}

void ReplayBuffer::sample(int count, Random& random, Batch& batch) const {
  batch.observations.resize(count, observations_.width());
  batch.actions.resize(count, actions_.width());
  const auto resize = [&](Branches& branches, int rows) {
    branches.observations.resize(rows, observations_.width());
    branches.outcomes.resize(rows);
  };
  resize(batch.successors.observed, count);
  resize(batch.successors.tried, count * models_);
  for (int row = 0; row < count; ++row) {
    const int slot = random.below(static_cast<int>(std::min<int64_t>(added_, capacity_)));
    batch.observations.setRow(row, observations_[slot]);
    batch.actions.setRow(row, actions_[slot]);
    int next = slot * (models_ + 1);
    const auto restore = [&](Branches& branches, int index) {
      branches.observations.setRow(index, nextObservations_[next]);
      branches.outcomes[index] = outcomes_[next++];
    };
    restore(batch.successors.observed, row);
    for (int k = 0; k < models_; ++k) restore(batch.successors.tried, k * count + row);
  }
}

}  // namespace ballast
