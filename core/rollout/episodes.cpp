#include "core/rollout/episodes.h"

#include <numbers>

#include "core/base/parallel.h"
#include "core/physics/kinematics.h"

namespace ballast {

void Episodes::resize(int count) {
  const int observationSize = static_cast<int>(spec().observations.size());
  records_.resize(count);
  models_.resize(count);
  streams_.resize(count, Random(0, Purpose::EvaluationNoise));
  outcomes_.resize(count);
  states_.resize(count, environment_.stateSize());
  observations_.resize(count, observationSize);
  inputs_.resize(count, environment_.inputSize());
  sensorErrors_.resize(count, observationSize);
}

void Episodes::add(const EpisodeStart& start) {
  resize(count() + 1);
  restart(count() - 1, start);
}

void Episodes::restart(int row, const EpisodeStart& start) {
  records_[row] = {.noise = start.noise, .id = start.id};
  models_[row] = start.model;
  streams_[row] = start.noiseStream;
  outcomes_[row] = {};
  std::ranges::fill(states_[row], 0.0);
  Random startStream = start.startStream;
  environment_.task().rules().reset(*start.model, startStream, states_[row]);
  drawSensorErrors(row);
  environment_.task().rules().observe(*start.model, states_[row], observations_[row]);
  addSensorErrors(row, observations_[row]);
  noisy_ = noisy_ || start.noise != Noise{};
}

void Episodes::dropFinished() {
  int kept = 0;
  for (int row = 0; row < count(); ++row) {
    if (finished(row)) continue;
    if (kept != row) {
      records_[kept] = records_[row];
      models_[kept] = models_[row];
      streams_[kept] = streams_[row];
      outcomes_[kept] = outcomes_[row];
      states_.setRow(kept, states_[row]);
      observations_.setRow(kept, observations_[row]);
    }
    ++kept;
  }
  resize(kept);
}

void Episodes::setState(int row, std::span<const double> values) {
  states_.setRow(row, values);
  environment_.task().rules().observe(*models_[row], states_[row], observations_[row]);
}

void Episodes::drawSensorErrors(int row) {
  const double sigma = records_[row].noise.observation;
  if (sigma == 0) return;
  for (float& error : sensorErrors_[row])
    error = static_cast<float>(sigma * streams_[row].normal());
}

/// `observations` has a row for each episode, or for each episode on each of several models.
void Episodes::addSensorErrors(Rows<float>& observations) const {
  if (!noisy_) return;
  for (int first = 0; first < observations.count(); first += count()) {
    for (int row = 0; row < count(); ++row) addSensorErrors(row, observations[first + row]);
  }
}

void Episodes::addSensorErrors(int row, std::span<float> observation) const {
  if (records_[row].noise.observation == 0) return;
  for (size_t i = 0; i < observation.size(); ++i) observation[i] += sensorErrors_[row][i];
}

template <class Number>
void Episodes::commandRows(const Rows<Number>& actions) {
  const TaskSettings& settings = environment_.task().settings();
  const bool discrete = settings.actions == Actions::Discrete;
  const int width = actions.width();
  const double* choices = spec().discreteCommands.data();
  for (int i = 0; i < width; ++i) {
    for (int row = 0; row < count(); ++row) {
      const double sigma = noisy_ ? records_[row].noise.action : 0;
      const double error = sigma > 0 ? sigma * streams_[row].normal() : 0;
      const double action = actions[row][i];
      // A discrete force is already at the motor's limit, where clipping would bias the noise.
      inputs_[row][i] = discrete ? choices[static_cast<int>(action)] + error
                                 : std::clamp(action + error, -1.0, 1.0);
    }
  }
  for (int row = 0; row < count(); ++row) push(row, 0, {});
  for (int row = 0; settings.pushForce > 0 && row < count(); ++row) {
    if (streams_[row].uniform() >= settings.pushRate * models_[row]->timeStep) continue;
    const double angle = streams_[row].uniform(0, 2 * std::numbers::pi);
    push(row, environment_.pushedLink(),
         Vec2{std::cos(angle), std::sin(angle)} * settings.pushForce);
  }
  for (int row = 0; noisy_ && row < count(); ++row) drawSensorErrors(row);
}

void Episodes::push(int row, int link, Vec2 force) {
  const std::span<double> input = inputs_[row].last(3);
  input[0] = force.x;
  input[1] = force.y;
  input[2] = link;
}

void Episodes::command(const Rows<float>& actions) { commandRows(actions); }
void Episodes::command(const Rows<double>& actions) { commandRows(actions); }

void Episodes::branch(std::span<const Mechanism> models, Branches& branches) {
  const int total = count() * static_cast<int>(models.size());
  branchStates_.resize(total, states_.width());
  branchInputs_.resize(total, inputs_.width());
  branchModels_.clear();
  for (const Mechanism& model : models) {
    const int first = static_cast<int>(branchModels_.size());
    branchStates_.setRows(first, states_);
    branchInputs_.setRows(first, inputs_);
    branchModels_.insert(branchModels_.end(), count(), &model);
    if (!model.groundFriction) continue;
    for (int row = 0; row < count(); ++row) {
      changeModel(*models_[row], model, branchStates_[first + row]);
    }
  }
  environment_.step(branchModels_, branchInputs_, branchStates_, nextStates_, branches.outcomes);
  branches.observations.resize(total, observations_.width());
  environment_.task().rules().observeAll(branchModels_, nextStates_, branches.observations);
  addSensorErrors(branches.observations);
}

void Episodes::setModel(int row, const Mechanism& model) {
  changeModel(*models_[row], model, states_[row]);
  models_[row] = &model;
}

void Episodes::advance() {
  environment_.step(models_, inputs_, states_, nextStates_, outcomes_);
  std::swap(states_, nextStates_);
  bool anyFinished = false;
  for (int row = 0, rows = count(); row < rows; ++row) {
    ++records_[row].steps;
    records_[row].total += outcomes_[row].reward;
    anyFinished |= finished(row);
  }
  anyFinished_ = anyFinished;
  environment_.task().rules().observeAll(models_, states_, observations_);
  addSensorErrors(observations_);
}

void Episodes::playOut(const Policy& policy, const std::stop_token& stop,
                       const std::function<void(int row)>& onFinished) {
  Rows<float> actions;
  while (count() > 0) {
    throwIfStopped(stop);
    policy.act(observations_, streams_, actions);
    command(actions);
    advance();
    if (!anyFinished_) continue;
    for (int row = 0; row < count(); ++row) {
      if (finished(row)) onFinished(row);
    }
    dropFinished();
  }
}

std::string endingOf(const Task& task, const Mechanism& model, const Episodes& episodes, int row) {
  if (episodes.outcome(row).diverged) return "the simulation diverged";
  return episodes.outcome(row).terminated ? task.rules().whyEnded(model, episodes.state(row))
                                          : "time was up";
}

}  // namespace ballast
