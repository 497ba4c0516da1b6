#include "core/tasks/goals.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "core/physics/kinematics.h"
#include "core/tasks/task.h"

namespace ballast {
namespace {

using std::numbers::pi;
enum FreeBodyIndex { kForward, kHeight, kPitch };
constexpr double kEffortCost = 0.01;   // when reaching, for full command on every motor
constexpr double kFallenHeight = 0.6;  // of the standing height
constexpr double kFarthestMiss = 2;    // in reaches

/// The height of a free body's first link when it stands at rest on the ground.
double standingHeight(const Mechanism& model) {
  // At rest no link is turned, so heights simply add up.
  std::array<double, kMaxJoints> heights{};
  double lowest = 0;
  for (int i = kPitch; i < model.jointCount(); ++i) {
    const Link& link = model.links[i];
    heights[i] = heights[link.parent] + link.joint.anchor.y;
    lowest = std::min(lowest, heights[i] + std::min(link.from.y, link.to.y) - link.radius);
  }
  return -lowest;
}

/// The target of reaching is kept after the joints' positions and speeds.
Vec2 targetOf(const Mechanism& model, std::span<const double> state) {
  return {state[2 * model.links.size()], state[2 * model.links.size() + 1]};
}

double meanSquare(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
         static_cast<double>(values.size());
}

/// What a good policy earns in an average step.
double goodReward(Goal goal) {
  switch (goal) {
    case Goal::Balance: return 1;
    case Goal::SwingUp: return 0.9;
    case Goal::Reach: return -0.12;
    case Goal::MoveForward: break;
  }
  return 4;
}

/// The least that an episode which does the task earns in an average step.
double enoughReward(Goal goal) {
  switch (goal) {
    case Goal::Balance: return 1;
    case Goal::SwingUp: return 0.75;
    case Goal::Reach: return -0.4;
    case Goal::MoveForward: break;
  }
  return 2;
}

TrainingHints hintsFor(Goal goal) {
  switch (goal) {
    case Goal::Balance: return {.iterations = 150, .gamma = 0.99, .replay = {100, 4000, 0.99}};
    case Goal::SwingUp: return {.iterations = 300, .gamma = 0.99, .replay = {150, 4000, 0.99}};
    case Goal::Reach: return {.iterations = 300, .gamma = 0.95, .replay = {100, 4000, 0.9}};
    case Goal::MoveForward: break;
  }
  return {.iterations = 300, .gamma = 0.995, .replay = {150, 8000, 0.99}};
}

}  // namespace

double PlannedRules::maxTilt() const { return plan_.maxTilt * pi / 180; }

/// An angle that can go all the way round is shown as its cosine and sine, which do not jump.
bool PlannedRules::seenAsDirection(const Joint& joint) const {
  const bool spins = plan_.goal == Goal::SwingUp || plan_.goal == Goal::Reach;
  return spins && joint.isHinge() && !joint.limits;
}

Mechanism PlannedRules::mechanism(std::span<const double> values) const {
  return build(plan_, values);
}

TaskSpec PlannedRules::spec() const {
  TaskSpec spec = {.title = plan_.title,
                   .parameters = parametersOf(plan_),
                   .maxSteps = plan_.steps,
                   .reference = plan_.steps * goodReward(plan_.goal),
                   .success = plan_.steps * enoughReward(plan_.goal),
                   .training = hintsFor(plan_.goal),
                   .travel = plan_.track};
  std::vector<double> nominal;
  for (const Parameter& parameter : spec.parameters) nominal.push_back(parameter.nominal);
  const Mechanism model = mechanism(nominal);

  const bool delicate = plan_.goal == Goal::Balance && !plan_.isFree();
  auto& signals = spec.observations;
  if (plan_.isFree()) {
    const double height = standingHeight(model);
    signals = {{"Ground clearance (m)", 0.1 * height}, {"Pitch (rad)", maxTilt() / 2}};
  }
  for (const Link& link : model.links) {
    const std::string name = labelFromName(link.name);
    if (link.joint.floating) continue;
    if (seenAsDirection(link.joint)) {
      signals.push_back({name + " cosine", 0.7});
      signals.push_back({name + " sine", 0.7});
    } else if (link.joint.isHinge()) {
      signals.push_back({name + " angle (rad)", delicate ? maxTilt() / 3 : 0.5});
    } else {
      signals.push_back({name + " position (m)", plan_.track / 2});
    }
  }
  for (const Link& link : model.links) {
    const std::string name = labelFromName(link.name);
    if (link.joint.isHinge()) {
      signals.push_back({name + " spin (rad/s)", delicate ? 1.0 : 4.0});
    } else if (link.joint.floating) {
      signals.push_back(
          {link.joint.axis.y == 0 ? "Forward speed (m/s)" : "Upward speed (m/s)", 1.5});
    } else {
      signals.push_back({name + " speed (m/s)", 1});
    }
  }
  if (plan_.goal == Goal::Reach) {
    const double reach = reachOf(model);
    signals.insert(signals.end(), {{"Target x (m)", reach / 2},
                                   {"Target y (m)", reach / 2},
                                   {"Miss in x (m)", reach / 4},
                                   {"Miss in y (m)", reach / 4}});
    spec.memory = 2;
    spec.floor = -plan_.steps * (kFarthestMiss + kEffortCost);
  }
  return spec;
}

void PlannedRules::reset(const Mechanism& model, Random& random, std::span<double> state) const {
  const int count = model.jointCount();
  const auto drawAnyPose = [&] {
    for (int i = 0; i < count; ++i) {
      const Joint& joint = model.links[i].joint;
      const double half = joint.isHinge() ? pi : plan_.track;
      const Range range = joint.limits.value_or(Range{-half, half});
      state[i] = random.uniform(range.low, range.high);
    }
  };
  if (plan_.goal == Goal::Reach) {
    // The target is the tip of another pose, so this arm can always reach it.
    drawAnyPose();
    const Vec2 target = tipOf(model, state);
    state[2 * model.links.size()] = target.x;
    state[2 * model.links.size() + 1] = target.y;
    drawAnyPose();
    return;
  }
  const double jitter = plan_.isFree() ? 0.005 : 0.03;
  for (int i = 0; i < count; ++i) {
    state[i] = random.uniform(-jitter, jitter);
    state[count + i] = random.uniform(-jitter, jitter);
    if (const auto& limits = model.links[i].joint.limits) {
      state[i] = std::clamp(state[i], limits->low, limits->high);
    }
  }
  if (plan_.isFree()) setGroundClearance(model, state, 0.02 * standingHeight(model));
}

void PlannedRules::observe(const Mechanism& model, std::span<const double> state,
                           std::span<float> observation) const {
  float* next = observation.data();
  const auto put = [&](double value) { *next++ = static_cast<float>(value); };
  const int count = model.jointCount();
  // How far a free body has come makes no difference to what it should do. It senses its clearance,
  // not its height, to which a shorter leg would look like a fall.
  if (plan_.isFree()) put(groundClearance(model, state));
  for (int i = plan_.isFree() ? kPitch : 0; i < count; ++i) {
    if (seenAsDirection(model.links[i].joint)) {
      const Vec2 direction = observedDirection(state[i]);
      put(direction.x);
      put(direction.y);
    } else {
      put(state[i]);
    }
  }
  for (int i = 0; i < count; ++i) put(state[count + i]);
  if (plan_.goal == Goal::Reach) {
    const Vec2 target = targetOf(model, state);
    const Vec2 miss = tipOf(model, state) - target;
    for (const double value : {target.x, target.y, miss.x, miss.y}) put(value);
  }
}

bool PlannedRules::hasFallen(const Mechanism& model, std::span<const double> state) const {
  if (plan_.isFree()) {
    return std::abs(state[kPitch]) > maxTilt() ||
           state[kHeight] < kFallenHeight * standingHeight(model);
  }
  return std::ranges::any_of(posesOf(model, state),
                             [&](const Pose& pose) { return std::abs(pose.angle) > maxTilt(); });
}

bool PlannedRules::hasStrayed(const Mechanism& model, std::span<const double> state) const {
  for (int i = 0; i < model.jointCount(); ++i) {
    const Joint& joint = model.links[i].joint;
    if (!joint.isHinge() && !joint.floating && !joint.limits && std::abs(state[i]) > plan_.track) {
      return true;
    }
  }
  return false;
}

Outcome PlannedRules::judge(const Mechanism& model, const Transition& step) const {
  switch (plan_.goal) {
    case Goal::Balance: return {1, hasFallen(model, step.after) || hasStrayed(model, step.after)};
    case Goal::SwingUp: {
      const double height = tipOf(model, step.after).y / reachOf(model);
      return {std::clamp((1 + height) / 2, 0.0, 1.0), hasStrayed(model, step.after)};
    }
    case Goal::Reach: {
      const Vec2 miss = tipOf(model, step.after) - targetOf(model, step.after);
      return {-std::min(miss.length() / reachOf(model), kFarthestMiss) -
              kEffortCost * meanSquare(step.commands)};
    }
    case Goal::MoveForward: break;
  }
  const double speed = (step.after[kForward] - step.before[kForward]) / model.timeStep;
  // Never negative, so that the floor of 0 is below every episode that does not diverge.
  return {std::max(0.0, 1 + speed - kEffortCost * meanSquare(step.commands)),
          hasFallen(model, step.after)};
}

std::string PlannedRules::whyEnded(const Mechanism& model, std::span<const double> state) const {
  if (hasStrayed(model, state)) return "a slider passed the track's limit";
  if (plan_.isFree() && std::abs(state[kPitch]) <= maxTilt()) return "the body fell";
  return (plan_.isFree() ? "the body's angle passed " : "a link's angle passed ") +
         std::to_string(std::lround(plan_.maxTilt)) + "°";
}

Scenery PlannedRules::scenery(const Mechanism& model, std::span<const double> state) const {
  Scenery scenery;
  const Joint& first = model.links.front().joint;
  if (!first.isHinge() && !first.floating) {
    scenery.trackLimit = first.limits ? first.limits->high : plan_.track;
  }
  if (plan_.goal == Goal::SwingUp) scenery.goalHeight = reachOf(model);
  if (plan_.goal == Goal::Reach) scenery.target = targetOf(model, state);
  return scenery;
}

}  // namespace ballast
