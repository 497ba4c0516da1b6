#pragma once

#include <memory>
#include <span>

#include "core/base/random.h"
#include "core/tasks/task_settings.h"

namespace ballast {

/// A physical quantity that can be uncertain, or swept.
struct Parameter {
  enum class Kind { Mass, Length, Other };

  std::string name;
  std::string label;
  std::string unit;  ///< Empty for a pure number, "×" for a factor.
  double nominal = 0;
  Range valid = {};
  Kind kind = Kind::Other;

  static Parameter mass(std::string name, std::string label, double kilograms) {
    return {std::move(name), std::move(label), "kg", kilograms, kMassRange, Kind::Mass};
  }
  static Parameter length(std::string name, std::string label, double metres) {
    return {std::move(name), std::move(label), "m", metres, kLengthRange, Kind::Length};
  }
  static constexpr Range kMassRange = {1e-4, 1e4};
  static constexpr Range kLengthRange = {1e-3, 1e3};
};

/// One number that the policy sees. It enters the networks as (value - centre) / spread.
struct Signal {
  std::string label;
  double spread = 1;
  double centre = 0;
};

/// How long and how far-sighted DQN, DDPG and MPO must be to learn the task.
struct ReplayHints {
  int iterations = 40;
  int steps = 2000;
  double gamma = 0.98;
};

/// The same for PPO.
struct TrainingHints {
  int iterations = 60;
  double gamma = 0.95;
  double learningRate = 1e-3;
  ReplayHints replay = {};
};

/// The facts of a task that do not change while it runs.
struct TaskSpec {
  std::string title;
  std::vector<Parameter> parameters;  ///< The masses and lengths; Task adds the rest.
  std::vector<Signal> observations;
  int maxSteps = 0;
  double floor = 0;      ///< No episode scores less, and a diverged one scores this.
  double reference = 0;  ///< About what a good policy earns on the nominal task.
  double success = 0;    ///< An episode that earns this much has done the task.
  TrainingHints training = {};

  /// The two parameters of the thesis's system sweep.
  std::string massParameter = "all_masses";
  std::string lengthParameter = "all_lengths";
  bool absoluteGrid = false;  ///< Whether that sweep is in kg and m, instead of factors.
  std::vector<double> discreteCommands = {-1, 0, 1};
  double actionUnit = 1;             ///< What a full action is called on the command line.
  std::vector<int> stateOrder = {};  ///< Of printed states, if not positions and then speeds.
  int memory = 0;                    ///< Numbers that the rules keep after the joints' speeds.
  double travel = 1;                 ///< Of a slider without limits under position control, in m.

  /// How many of an agent's horizons, 1 / (1 - gamma) steps each, make an episode. At least one.
  double horizons(double gamma) const { return std::max(1.0, maxSteps * (1 - gamma)); }
};

struct Outcome {
  double reward = 0;
  bool terminated = false;  ///< By the task's rules. A time limit is no termination.
  bool diverged = false;
};

struct Transition {
  std::span<const double> before;
  std::span<const double> commands;  ///< To the motors, from -1 to 1.
  std::span<const double> after;
};

/// What the scene draws beside the mechanism.
struct Scenery {
  std::optional<double> trackLimit = {};
  std::optional<double> tiltLimit = {};
  std::optional<double> goalHeight = {};
  std::optional<Vec2> target = {};
};

/// What one task adds to the shared machinery: its mechanism, and how an episode goes.
class Rules {
 public:
  virtual ~Rules() = default;

  virtual TaskSpec spec() const = 0;
  /// `values` holds the spec's parameters, in order.
  virtual Mechanism mechanism(std::span<const double> values) const = 0;
  /// `state` arrives filled with zeros.
  virtual void reset(const Mechanism& model, Random& random, std::span<double> state) const = 0;
  virtual void observe(const Mechanism& model, std::span<const double> state,
                       std::span<float> observation) const = 0;
  virtual Outcome judge(const Mechanism& model, const Transition& step) const = 0;
  /// The same two for a batch. `BatchRules` supplies them.
  virtual void observeAll(Models models, const Rows<double>& states,
                          Rows<float>& observations) const = 0;
  virtual void judgeAll(Models models, const Rows<double>& before, const Rows<double>& commands,
                        const Rows<double>& after, std::span<Outcome> outcomes) const = 0;

  /// For a state that terminates: a clause such as "the cart left the track".
  virtual std::string whyEnded(const Mechanism& /*model*/,
                               std::span<const double> /*state*/) const {
    return "the task ended";
  }
  virtual Scenery scenery(const Mechanism& model, std::span<const double> state) const = 0;

  /// Under position control, turns an action into one target for each motor and returns true.
  /// Otherwise each action spans its joint's range.
  virtual bool jointTargets(const Mechanism& /*nominal*/, std::span<const double> /*state*/,
                            std::span<const double> /*action*/,
                            std::span<double> /*targets*/) const {
    return false;
  }
};

/// What a task's rules derive from, naming themselves. It writes their loops over a batch, in which
/// the calls for each row are then no longer virtual, and cost next to nothing.
template <class Own>
class BatchRules : public Rules {
 public:
  void observeAll(Models models, const Rows<double>& states,
                  Rows<float>& observations) const final {
    for (int row = 0; row < states.count(); ++row)
      own().Own::observe(*models[row], states[row], observations[row]);
  }
  void judgeAll(Models models, const Rows<double>& before, const Rows<double>& commands,
                const Rows<double>& after, std::span<Outcome> outcomes) const final {
    for (int row = 0; row < after.count(); ++row)
      outcomes[row] = own().Own::judge(*models[row], {before[row], commands[row], after[row]});
  }

 private:
  const Own& own() const { return static_cast<const Own&>(*this); }
};

/// Fills an observation, which is single precision like the networks.
inline void assign(std::span<float> observation, std::initializer_list<double> values) {
  float* next = observation.data();
  for (const double value : values) *next++ = static_cast<float>(value);
}

}  // namespace ballast
