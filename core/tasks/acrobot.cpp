// Two hanging links with a motor at the elbow (Sutton 1996). Each step below the line costs 1.
#include <numbers>

#include "core/physics/kinematics.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

using std::numbers::pi;
enum ParameterIndex { kUpperMass, kUpperLength, kLowerMass, kLowerLength };
enum StateIndex { kShoulder, kElbow, kShoulderSpin, kElbowSpin };
constexpr int kSteps = 500;

class Acrobot final : public BatchRules<Acrobot> {
 public:
  explicit Acrobot(const TaskSettings& settings)
      : gymnasium_(settings.preset == Preset::Gymnasium), balance_(settings.balance) {}

  TaskSpec spec() const override {
    return {.title = "Acrobot",
            .parameters = {Parameter::mass("upper_mass", "Upper link mass", 1),
                           Parameter::length("upper_length", "Upper link length", 1),
                           Parameter::mass("lower_mass", "Lower link mass", 1),
                           Parameter::length("lower_length", "Lower link length", 1)},
            .observations = {{"Cosine of the shoulder", 0.7},
                             {"Sine of the shoulder", 0.7},
                             {"Cosine of the elbow", 0.7},
                             {"Sine of the elbow", 0.7},
                             {"Shoulder spin (rad/s)", 1.5},
                             {"Elbow spin (rad/s)", 2.5}},
            .maxSteps = kSteps,
            .floor = -kSteps,
            .reference = balance_ ? 350.0 : -80.0,
            .success = balance_ ? 0.0 : -200.0,
            .training = {.iterations = 120, .gamma = 0.99, .replay = {.gamma = 0.99}}};
  }

  Mechanism mechanism(std::span<const double> values) const override {
    const Vec2 elbow = {0, -values[kUpperLength]};
    Link upper = rod("upper", -1, {.wraps = true, .speedLimit = 4 * pi}, {}, elbow, 0.06,
                     values[kUpperMass]);
    Link lower = rod("lower", 0, {.anchor = elbow, .wraps = true, .speedLimit = 9 * pi, .motor = 1},
                     {}, {0, -values[kLowerLength]}, 0.06, values[kLowerMass]);
    // Sutton's links have twelve times a rod's inertia. Gymnasium has one value for both.
    upper.inertia *= 12;
    lower.inertia *= 12;
    if (gymnasium_) upper.inertia = lower.inertia = (upper.inertia + lower.inertia) / 2;
    return {.links = {upper, lower},
            .gravity = 9.8,
            .timeStep = 0.2,
            .integrator = Integrator::RungeKutta4,
            .refines = !gymnasium_};
  }

  void reset(const Mechanism& /*model*/, Random& random, std::span<double> state) const override {
    for (double& value : state.first(4)) value = random.uniform(-0.1, 0.1);
  }

  void observe(const Mechanism& /*model*/, std::span<const double> state,
               std::span<float> observation) const override {
    const Vec2 shoulder = observedDirection(state[kShoulder]);
    const Vec2 elbow = observedDirection(state[kElbow]);
    assign(observation,
           {shoulder.x, shoulder.y, elbow.x, elbow.y, state[kShoulderSpin], state[kElbowSpin]});
  }

  Outcome judge(const Mechanism& model, const Transition& step) const override {
    // The line is at half the reach. Gymnasium's test takes both lengths as 1.
    const double upper = gymnasium_ ? 1 : -model.links[0].to.y;
    const double lower = gymnasium_ ? 1 : -model.links[1].to.y;
    const double height = -upper * std::cos(step.after[kShoulder]) -
                          lower * std::cos(step.after[kShoulder] + step.after[kElbow]);
    const bool above = height > (upper + lower) / 2;
    if (balance_) return {.reward = above ? 1.0 : -1.0};
    return {.reward = above ? 0.0 : -1.0, .terminated = above};
  }

  std::string whyEnded(const Mechanism& /*model*/,
                       std::span<const double> /*state*/) const override {
    return "the tip rose above the line";
  }

  Scenery scenery(const Mechanism& model, std::span<const double> /*state*/) const override {
    return {.goalHeight = (model.links[0].length() + model.links[1].length()) / 2};
  }

 private:
  bool gymnasium_;
  bool balance_;
};

}  // namespace

std::unique_ptr<Rules> makeAcrobot(const TaskSettings& settings) {
  return std::make_unique<Acrobot>(settings);
}

}  // namespace ballast
