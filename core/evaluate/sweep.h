#pragma once

#include <stop_token>

#include "core/rollout/episodes.h"
#include "core/rollout/policy.h"

namespace ballast {

constexpr std::string_view kObservationNoise = "observation_noise";
constexpr std::string_view kActionNoise = "action_noise";

struct Axis {
  std::string over;  ///< A parameter, or one of the two kinds of noise.
  std::vector<double> points = {};
  bool relative = false;  ///< Whether the points are multiples of the nominal value.

  bool isNoise() const { return over == kObservationNoise || over == kActionNoise; }
  bool operator==(const Axis&) const = default;
};

/// The axis over `name` with the thesis's ten points.
Axis thesisAxis(const Task& task, const std::string& name);

/// What an axis varies, with its unit and its nominal value as the axis's points give them.
Parameter quantityOf(const Axis& axis, const Task& task);
/// "Pole mass (kg)".
std::string titleOf(const Parameter& quantity);

/// A grid of test conditions. Cells count along x first.
struct Sweep {
  std::string name;
  Engine engine = Engine::Ode;
  int episodes = 50;
  Axis x = {};
  std::optional<Axis> y = {};
  bool enabled = true;
  int firstEpisode = 0;

  int columns() const { return static_cast<int>(x.points.size()); }
  int rows() const { return y ? static_cast<int>(y->points.size()) : 1; }
  int cells() const { return columns() * rows(); }
  bool operator==(const Sweep&) const = default;
};
/// All but the axes.
Fields fields(Sweep& sweep);
/// Throws SettingError.
void validate(Sweep sweep, const Task& task);

/// The thesis's two sweeps: mass by length, and observation noise by action noise.
Sweep systemSweep(const Task& task, std::string name, Engine engine = Engine::Ode);
Sweep noiseSweep(const Task& task, std::string name, Engine engine = Engine::Ode);

inline bool sameAxes(const Sweep& a, const Sweep& b) { return a.x == b.x && a.y == b.y; }
/// Whether the sweep has the grid that a sweep without axes gets.
bool hasSystemGrid(const Sweep& sweep, const Task& task);

/// One world to test in.
struct Condition {
  ParameterValues values;
  Noise noise = {};

  bool operator==(const Condition&) const = default;
};
Condition conditionOf(const Task& task, const Sweep& sweep, int cell);

/// A condition built for an engine. Its episodes are keyed by the condition itself, so they are
/// the same for every agent, on both engines, and wherever the cell stands in a sweep.
class TestWorld {
 public:
  TestWorld(const Task& task, const Condition& condition, Engine engine);

  const Mechanism& model() const { return model_; }
  EpisodeStart start(uint32_t seed, int episode, int id = 0) const;

 private:
  Mechanism model_;
  Noise noise_;
  uint64_t key_;
};

struct CellScore {
  double mean = 0;                    ///< Diverged episodes enter at the task's floor.
  int diverged = 0;                   ///< How many episodes blew up.
  std::optional<int> successes = {};  ///< Empty in results from version 0.1.
  int worstEpisode = 0;
  double worst = 0;  ///< Its score.

  bool operator==(const CellScore&) const = default;
};
using Scores = std::vector<CellScore>;

struct SweepOptions {
  uint32_t seed = 1;
  std::stop_token stop = {};  ///< Ends the sweep with Cancelled.
  /// Told the share of the sweep that each finished part makes up, from any thread.
  std::function<void(double)> onProgress = {};
};

/// Scores the policy in every cell, in parallel. The result does not depend on the threads.
Scores runSweep(const Task& task, const Policy& policy, const Sweep& sweep,
                const SweepOptions& options);

/// One of the episodes that a cell scores.
struct ScoredEpisode {
  int number = 0;
  double score = 0;
  int steps = 0;
  std::string ending;
};

/// Plays the episodes that the sweep has in a cell of this condition, and lists them worst first.
std::vector<ScoredEpisode> episodesIn(const Task& task, const Policy& policy, const Sweep& sweep,
                                      const Condition& condition, const SweepOptions& options);

double gridMean(const Scores& scores);

}  // namespace ballast
