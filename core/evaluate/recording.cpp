#include "core/evaluate/recording.h"

#include "core/physics/kinematics.h"
#include "core/rollout/robust_backup.h"

namespace ballast {
namespace {

template <class Number>
std::vector<Number> copyOf(std::span<const Number> values) {
  return {values.begin(), values.end()};
}

}  // namespace

Recording::Recording(Script script) : script_(std::move(script)) {
  const TestWorld world(task(), script_.condition, script_.engine);
  EpisodeStart start = world.start(script_.seed, script_.episode);
  start.model = &models_.emplace_back(world.model());
  Episodes episode(task(), script_.engine);
  episode.add(start);
  const bool discrete = task().actionSpace().discrete;
  Rows<float> action;
  auto change = script_.changes.begin();
  for (int step = 0;; ++step) {
    for (; change != script_.changes.end() && change->step <= step; ++change) {
      episode.setModel(0, models_.emplace_back(task().model(change->values, script_.engine)));
    }
    Frame& frame = frames_.emplace_back(
        Frame{&models_.back(), copyOf(episode.state(0)), copyOf(episode.observations()[0])});
    if (episode.finished(0)) break;

    script_.policy->act(episode.observations(), episode.streams(), action);
    episode.command(action);
    for (const Shove& shove : script_.shoves) {
      if (step >= shove.step && step < shove.step + shove.steps)
        episode.push(0, shove.link, shove.force);
    }
    episode.advance();
    for (const double value : action[0]) {
      frame.action.push_back(discrete ? task().spec().discreteCommands[static_cast<size_t>(value)]
                                      : std::clamp(value, -1.0, 1.0));
    }
    frame.input = copyOf(episode.input(0));
    frame.reward = episode.outcome(0).reward;
    // A discrete action is at the limit by design, and a lagging or squashed one never quite is.
    frame.saturated = !discrete && std::ranges::any_of(episode.commands(0), [](double command) {
      return std::abs(command) > 0.99;
    });
  }
  score_ = episode.score(0);
  ending_ = endingOf(task(), models_.back(), episode, 0);
}

const ParameterValues& Recording::valuesAt(int step) const {
  const auto after = std::ranges::upper_bound(script_.changes, step, {}, &ParameterChange::step);
  return after == script_.changes.begin() ? script_.condition.values : std::prev(after)->values;
}

std::vector<FanRay> fanAt(const Recording& recording, int step, RobustnessSettings robustness,
                          const Training* training, double gamma) {
  const Task& task = recording.task();
  const Script& script = recording.script();
  const Recording::Frame& frame = recording.frames()[step];
  if (frame.input.empty()) return {};
  if (backupOf(robustness.kind) == Backup::ObservedStep) robustness.kind = Robustness::Robust;

  std::vector<FanRay> rays;
  Environment environment(task, script.engine);
  Rows<double> inputs(1, environment.inputSize());
  Rows<double> before(1, environment.stateSize());
  Rows<double> after;
  std::vector<Outcome> outcomes;
  inputs.setRow(0, frame.input);
  const std::vector<ParameterValues> models = backupModels(task, robustness, script.seed);
  Branches tried = {
      Rows<float>(static_cast<int>(models.size()), static_cast<int>(frame.observation.size()))};
  for (const ParameterValues& values : models) {
    const Mechanism model = task.model(values, script.engine);
    before.setRow(0, frame.state);
    changeModel(*frame.model, model, before[0]);
    environment.step(std::array{&model}, inputs, before, after, outcomes);
    task.rules().observe(model, after[0], tried.observations[static_cast<int>(rays.size())]);
    tried.outcomes.push_back(outcomes[0]);
    rays.push_back({values, copyOf<double>(after[0])});
  }
  if (training == nullptr || !training->hasValues()) return rays;

  const RobustBackup backup(task, robustness, {.gamma = gamma, .seed = script.seed},
                            [&](const Rows<float>& seen, std::vector<double>& values) {
                              training->values(seen, values);
                            });
  std::vector<double> returns;
  backup.oneStepReturns(tried, returns);
  const std::vector<double> shares = backup.nature().shares(returns);
  for (size_t k = 0; k < rays.size(); ++k) {
    rays[k].oneStepReturn = returns[k];
    rays[k].share = shares[k];
  }
  return rays;
}

std::vector<Parameter> stateVariables(const Mechanism& model) {
  std::vector<Parameter> variables(2 * model.links.size());
  for (size_t i = 0; i < model.links.size(); ++i) {
    const Joint& joint = model.links[i].joint;
    const bool isAxis = joint.floating && !joint.isHinge();
    const std::string name =
        isAxis ? (joint.axis.y == 0 ? "Forward" : "Upward") : labelFromName(model.links[i].name);
    variables[i] = {.label = name + (joint.isHinge() ? " angle" : " position"),
                    .unit = joint.isHinge() ? "rad" : "m"};
    variables[model.links.size() + i] = {.label = name + (joint.isHinge() ? " spin" : " speed"),
                                         .unit = joint.isHinge() ? "rad/s" : "m/s"};
  }
  return variables;
}

}  // namespace ballast
