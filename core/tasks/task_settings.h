#pragma once

#include <map>

#include "core/physics/simulator.h"

namespace ballast {

enum class Preset { Thesis, Gymnasium };
std::vector<Option> options(Preset);

enum class Actions { Discrete, Continuous, Position };
std::vector<Option> options(Actions);

/// What Bullet has and the ideal equations lack. Friction and damping are relative to the inertia
/// that a joint carries, so the same numbers suit a light pole and a heavy leg.
struct RealityGap {
  double jointFriction = 0.01;
  double jointDamping = 0.02;
  double motorLag = 0.02;
  double actionDelay = 0.01;

  bool operator==(const RealityGap&) const = default;
};
Fields fields(RealityGap& gap);

/// The controller of position control. Its output is a share of the motor's strength.
struct PidGains {
  double proportional = 4;
  double integral = 0;
  double derivative = 0.5;

  bool operator==(const PidGains&) const = default;
};
Fields fields(PidGains& gains);

/// Standard deviations of white noise, independent in each dimension and step.
struct Noise {
  double observation = 0;
  double action = 0;

  bool operator==(const Noise&) const = default;
};
constexpr Range kNoiseRange = {0, 100};

/// `defaultTaskSettings` in catalog.h gives each task's own defaults.
struct TaskSettings {
  std::string name = "cartpole";
  Preset preset = Preset::Thesis;
  Engine engine = Engine::Ode;
  Actions actions = Actions::Discrete;
  bool balance = false;
  double pushForce = 0;
  double pushRate = 1;
  Noise trainingNoise;
  int substeps = 0;
  std::optional<double> reference;
  std::optional<double> success;
  PidGains pid;
  RealityGap gap;
  std::map<std::string, double> parameters;  ///< Nominal values that differ from the task's.
  std::string mechanism;                     ///< The text of a mechanism file, for "custom".

  bool operator==(const TaskSettings&) const = default;
};
/// The plain settings; the name, the mechanism and the nested tables are read apart.
Fields fields(TaskSettings& task);

}  // namespace ballast
