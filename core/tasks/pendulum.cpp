// A rod on a motor too weak to lift it. The angle is zero upright, and each step costs for the
// angle, the spin and the torque. The thesis preset has the overview's nominal mass of 2 kg.
#include <numbers>

#include "core/physics/kinematics.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

using std::numbers::pi;
enum ParameterIndex { kMass, kLength };
enum StateIndex { kAngle, kSpin };
constexpr double kMaxTorque = 2;
constexpr double kMaxSpin = 8;
constexpr int kSteps = 200;

double cost(double angle, double spin, double torque) {
  return angle * angle + 0.1 * spin * spin + 0.001 * torque * torque;
}

class Pendulum final : public BatchRules<Pendulum> {
 public:
  explicit Pendulum(Preset preset) : gymnasium_(preset == Preset::Gymnasium) {}

  TaskSpec spec() const override {
    return {.title = "Pendulum",
            .parameters = {Parameter::mass("mass", "Mass", gymnasium_ ? 1 : 2),
                           Parameter::length("length", "Length", 1)},
            .observations = {{"Cosine of the angle", 0.7},
                             {"Sine of the angle", 0.7},
                             {"Spin (rad/s)", 3}},
            .maxSteps = kSteps,
            .floor = -kSteps * cost(pi, kMaxSpin, kMaxTorque),
            .reference = gymnasium_ ? -150.0 : -240.0,
            .success = gymnasium_ ? -500.0 : -700.0,
            .training = {.iterations = 120, .gamma = 0.98},
            .massParameter = "mass",
            .lengthParameter = "length",
            .actionUnit = gymnasium_ ? kMaxTorque : 1};
  }

  Mechanism mechanism(std::span<const double> values) const override {
    const Joint pivot = {.speedLimit = kMaxSpin, .motor = kMaxTorque};
    return {.links = {rod("rod", -1, pivot, {0, 0}, {0, values[kLength]}, 0.04, values[kMass])},
            .gravity = 10,
            .timeStep = 0.05,
            .refines = !gymnasium_};
  }

  void reset(const Mechanism& /*model*/, Random& random, std::span<double> state) const override {
    state[kAngle] = random.uniform(-pi, pi);
    state[kSpin] = random.uniform(-1, 1);
  }

  void observe(const Mechanism& /*model*/, std::span<const double> state,
               std::span<float> observation) const override {
    const Vec2 rod = observedDirection(state[kAngle]);
    assign(observation, {rod.x, rod.y, state[kSpin]});
  }

  Outcome judge(const Mechanism& /*model*/, const Transition& step) const override {
    return {.reward = -cost(wrapAngle(step.before[kAngle]), step.before[kSpin],
                            kMaxTorque * step.commands[0])};
  }

  Scenery scenery(const Mechanism& model, std::span<const double> /*state*/) const override {
    return {.target = model.links[0].to};
  }

 private:
  bool gymnasium_;
};

}  // namespace

std::unique_ptr<Rules> makePendulum(const TaskSettings& settings) {
  return std::make_unique<Pendulum>(settings.preset);
}

}  // namespace ballast
