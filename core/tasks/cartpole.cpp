// A pole hinged on a cart (Barto, Sutton and Anderson 1983). Each step alive earns 1.
#include <numbers>

#include "core/tasks/catalog.h"

namespace ballast {
namespace {

enum ParameterIndex { kCartMass, kPoleMass, kPoleHalfLength };
enum StateIndex { kPosition, kAngle, kSpeed, kSpin };
constexpr double kTrackLimit = 2.4;

class CartPole final : public BatchRules<CartPole> {
 public:
  explicit CartPole(Preset preset)
      : maxSteps_(preset == Preset::Thesis ? 200 : 500),
        tiltLimit_((preset == Preset::Thesis ? 15 : 12) * std::numbers::pi / 180) {}

  TaskSpec spec() const override {
    return {.title = "CartPole",
            .parameters = {Parameter::mass("cart_mass", "Cart mass", 1),
                           Parameter::mass("pole_mass", "Pole mass", 0.1),
                           Parameter::length("pole_half_length", "Pole half-length", 0.5)},
            .observations = {{"Cart position (m)", 1},
                             {"Cart speed (m/s)", 1},
                             {"Pole angle (rad)", 0.1},
                             {"Pole spin (rad/s)", 0.5}},
            .maxSteps = maxSteps_,
            .floor = 0,
            .reference = 1.0 * maxSteps_,
            .success = 1.0 * maxSteps_,
            .training = {.learningRate = 3e-4},
            .massParameter = "pole_mass",
            .lengthParameter = "pole_half_length",
            .absoluteGrid = true,
            .discreteCommands = {-1, 1},
            .stateOrder = {kPosition, kSpeed, kAngle, kSpin},
            .travel = kTrackLimit};
  }

  Mechanism mechanism(std::span<const double> values) const override {
    Link cart = rod("cart", -1, {.kind = JointKind::Slider, .motor = 10}, {-0.22, 0}, {0.22, 0},
                    0.1, values[kCartMass]);
    cart.shape = Shape::Box;
    const Link pole = rod("pole", 0, {.clockwise = true}, {0, 0}, {0, 2 * values[kPoleHalfLength]},
                          0.025, values[kPoleMass]);
    return {.links = {cart, pole},
            .gravity = 9.8,
            .timeStep = 0.02,
            .integrator = Integrator::Euler,
            .refines = false};
  }

  void reset(const Mechanism& /*model*/, Random& random, std::span<double> state) const override {
    for (double& value : state.first(4)) value = random.uniform(-0.05, 0.05);
  }

  void observe(const Mechanism& /*model*/, std::span<const double> state,
               std::span<float> observation) const override {
    assign(observation, {state[kPosition], state[kSpeed], state[kAngle], state[kSpin]});
  }

  Outcome judge(const Mechanism& /*model*/, const Transition& step) const override {
    return {.reward = 1,
            .terminated = std::abs(step.after[kPosition]) > kTrackLimit ||
                          std::abs(step.after[kAngle]) > tiltLimit_};
  }

  std::string whyEnded(const Mechanism& /*model*/, std::span<const double> state) const override {
    if (std::abs(state[kAngle]) <= tiltLimit_) return "the cart passed the track's limit";
    return "the pole's angle passed " +
           std::to_string(std::lround(tiltLimit_ * 180 / std::numbers::pi)) + "°";
  }

  Scenery scenery(const Mechanism& /*model*/, std::span<const double> /*state*/) const override {
    return {.trackLimit = kTrackLimit, .tiltLimit = tiltLimit_};
  }

 private:
  int maxSteps_;
  double tiltLimit_;
};

}  // namespace

std::unique_ptr<Rules> makeCartPole(const TaskSettings& settings) {
  return std::make_unique<CartPole>(settings.preset);
}

}  // namespace ballast
