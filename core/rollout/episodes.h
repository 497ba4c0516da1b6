#pragma once

#include <stop_token>

#include "core/rollout/environment.h"
#include "core/rollout/policy.h"

namespace ballast {

/// All that decides how an episode goes, apart from the actions.
struct EpisodeStart {
  const Mechanism* model;
  Noise noise;
  Random startStream;
  Random noiseStream;
  int id = 0;  ///< The caller's own name for the episode.
};

/// What each of several models would make of the coming step. Row `k * count + i` is episode i on
/// model k.
struct Branches {
  Rows<float> observations;
  std::vector<Outcome> outcomes;
};

/// A batch of running episodes, with their noise, pushes, time limits and scores.
///
/// A step has two halves. `command` fixes the actions and draws all the step's chance; `advance`
/// carries it out. In between, `branch` can try the same step on other models.
class Episodes {
 public:
  Episodes(const Task& task, Engine engine)
      : environment_(task, engine), maxSteps_(task.spec().maxSteps) {}

  int count() const { return states_.count(); }
  void add(const EpisodeStart& start);
  void restart(int row, const EpisodeStart& start);
  /// Drops the finished episodes. The others keep their order.
  void dropFinished();

  /// What the policy sees: in physical units, with noise.
  const Rows<float>& observations() const { return observations_; }
  /// Each episode's stream of chance.
  std::span<Random> streams() { return streams_; }

  void command(const Rows<float>& actions);
  void command(const Rows<double>& actions);
  /// Replaces the commanded step's push.
  void push(int row, int link, Vec2 force);
  void branch(std::span<const Mechanism> models, Branches& branches);
  void setModel(int row, const Mechanism& model);
  void advance();
  /// Lets the policy act until no episode is left. `onFinished` gets each one's row as it ends.
  void playOut(const Policy& policy, const std::stop_token& stop,
               const std::function<void(int row)>& onFinished);

  std::span<const double> state(int row) const { return states_[row]; }
  /// Replaces the state's leading numbers. The new observation has no noise.
  void setState(int row, std::span<const double> values);
  const Outcome& outcome(int row) const { return outcomes_[row]; }
  /// Of the last step, as long as no episode has been dropped since.
  std::span<const double> input(int row) const { return inputs_[row]; }
  std::span<const double> commands(int row) const { return environment_.commands()[row]; }
  int id(int row) const { return records_[row].id; }
  int steps(int row) const { return records_[row].steps; }
  bool finished(int row) const {
    return outcomes_[row].terminated || outcomes_[row].diverged || steps(row) >= maxSteps_;
  }
  /// The sum of rewards so far, or the task's floor after diverging.
  double score(int row) const {
    return outcomes_[row].diverged ? spec().floor : records_[row].total;
  }

 private:
  struct Record {
    Noise noise;
    int id = 0;
    int steps = 0;
    double total = 0;
  };

  const TaskSpec& spec() const { return environment_.task().spec(); }
  void resize(int count);
  template <class Number>
  void commandRows(const Rows<Number>& actions);
  void drawSensorErrors(int row);
  void addSensorErrors(Rows<float>& observations) const;
  void addSensorErrors(int row, std::span<float> observation) const;

  Environment environment_;
  int maxSteps_;
  std::vector<Record> records_;
  std::vector<const Mechanism*> models_;
  std::vector<Random> streams_;
  std::vector<Outcome> outcomes_;
  Rows<double> states_;
  Rows<float> observations_;

  bool noisy_ = false;        // whether any episode has had noise
  bool anyFinished_ = false;  // in the last step

  // The coming step.
  Rows<double> inputs_;
  Rows<float> sensorErrors_;

  // Scratch memory.
  Rows<double> nextStates_;
  Rows<double> branchStates_;
  Rows<double> branchInputs_;
  std::vector<const Mechanism*> branchModels_;
};

/// How a finished episode ended, as a clause such as "time was up".
std::string endingOf(const Task& task, const Mechanism& model, const Episodes& episodes, int row);

}  // namespace ballast
