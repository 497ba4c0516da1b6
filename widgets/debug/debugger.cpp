#include "widgets/debug/debugger.h"

#include "widgets/figures/result_figures.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

constexpr int kEpisodesOutsideCells = 50;

/// The last hinge's angle and spin: a pole's, a foot's.
std::array<int, 2> usualVariables(const Mechanism& model) {
  int joint = model.jointCount() - 1;
  while (joint > 0 && !model.links[joint].joint.isHinge()) --joint;
  if (model.groundFriction) joint = 2;  // a free body's pitch
  return {joint, model.jointCount() + joint};
}

}  // namespace

Debugger::Debugger(Session& session) : session_(session) {}

void Debugger::follow() {
  const Results& results = session_.results();
  const Selection& selection = session_.selection();
  if (results.project().agents.empty()) {
    subject_.reset();
    script_ = {};
    return start({}, {}, {});
  }
  const Setup& setup = results.setups()[selection.setup];
  // Only today's finished policy: any other would not give the episodes that were scored.
  const auto policy = Session::runnable(results.policy(selection.setup, selection.repeat));
  const Piece piece = {selection.setup, selection.repeat,
                       selection.cell ? selection.sweep : Piece::kTraining};
  const Subject subject = {results.keyOf(piece), selection.cell, policy != nullptr,
                           Theme::current().dark, setup.task->settings()};
  if (std::exchange(subject_, subject) == subject) return;

  const Mechanism model = setup.task->nominalModel(Engine::Ode);
  if (!setup_.task || setup_.task->spec().title != setup.task->spec().title ||
      std::ranges::max(variables_) >= 2 * model.jointCount()) {
    variables_ = usualVariables(model);
  }
  setup_ = setup;
  colour_ = colourOf(results, selection.setup);
  content_ = results.content({selection.setup, selection.repeat});
  training_ = std::get_if<Training>(content_.get());
  script_ = {.task = setup.task, .policy = policy, .seed = results.seedOf(selection.repeat)};
  if (!selection.cell) {
    return start({.engine = setup.task->settings().engine, .episodes = kEpisodesOutsideCells},
                 {setup.task->nominalValues()}, {});
  }
  const Sweep& sweep = setup.sweeps[selection.sweep];
  const Scores* scores = results.scores(selection.setup, selection.repeat, selection.sweep);
  const CellScore cell = scores != nullptr ? (*scores)[*selection.cell] : CellScore{};
  start(sweep, conditionOf(*setup.task, sweep, *selection.cell),
        cell.successes ? std::optional(cell.worstEpisode) : std::nullopt);
}

void Debugger::visit(const ParameterValues& values) {
  start({.engine = session_.project().breaking.engine, .episodes = kEpisodesOutsideCells}, {values},
        {});
}

/// A sweep notes each cell's worst episode, which so plays before the list is ready.
void Debugger::start(const Sweep& sweep, const Condition& condition, std::optional<int> worst) {
  script_.engine = sweep.engine;
  script_.condition = condition;
  listing_.request_stop();
  episodes_.clear();
  showEpisode(worst.value_or(sweep.firstEpisode));
  Q_EMIT episodesListed();
  if (recording_) listEpisodes(sweep, !worst);
}

void Debugger::listEpisodes(const Sweep& sweep, bool showsWorst) {
  listing_ = {};
  const auto listed = std::make_shared<std::vector<ScoredEpisode>>();
  session_.background().run(
      [listed, sweep, script = script_, stop = listing_.get_token()] {
        *listed =
            episodesIn(*script.task, *script.policy, sweep, script.condition, {script.seed, stop});
      },
      [this, listed, showsWorst, stop = listing_.get_token()](const QString& /*error*/) {
        if (stop.stop_requested() || listed->empty()) return;
        episodes_ = std::move(*listed);
        if (showsWorst && !isChanged() && episodes_[0].number != script_.episode)
          showEpisode(episodes_[0].number);
        Q_EMIT episodesListed();
      });
}

void Debugger::showEpisode(int number) {
  script_.episode = number;
  script_.changes.clear();
  script_.shoves.clear();
  cursor_ = 0;
  record();
  Q_EMIT episodeStarted();
}

void Debugger::moveCursor(double steps) {
  if (!recording_) return;
  cursor_ = std::clamp<double>(steps, 0, recording_->steps());
  Q_EMIT cursorMoved();
}

void Debugger::forgetTheFuture() {
  std::erase_if(script_.changes,
                [&](const ParameterChange& change) { return change.step > step(); });
  std::erase_if(script_.shoves, [&](const Shove& shove) { return shove.step > step(); });
}

void Debugger::changeParameter(int parameter, double value) {
  if (!recording_) return;
  // Nothing follows the last moment, so a change there is to the whole episode.
  if (step() == recording_->steps()) cursor_ = 0;
  ParameterValues values = recording_->valuesAt(step());
  values[parameter] = value;
  forgetTheFuture();
  if (!script_.changes.empty() && script_.changes.back().step == step()) script_.changes.pop_back();
  script_.changes.push_back({step(), std::move(values)});
  record();
}

void Debugger::shove(int link, Vec2 force) {
  constexpr double kSeconds = 0.1;
  if (!recording_) return;
  if (step() == recording_->steps()) cursor_ = 0;
  forgetTheFuture();
  script_.shoves.push_back(
      {step(), static_cast<int>(std::ceil(kSeconds / recording_->timeStep() - 1e-9)), link, force});
  record();
}

bool Debugger::isChanged() const { return !script_.changes.empty() || !script_.shoves.empty(); }

void Debugger::undoChanges() {
  script_.changes.clear();
  script_.shoves.clear();
  record();
}

void Debugger::chooseGhost(int ghost) {
  ghostChoice_ = ghost;
  record();
}

void Debugger::chooseVariables(std::array<int, 2> variables) {
  variables_ = variables;
  Q_EMIT recordingChanged();
}

void Debugger::record() {
  recording_.reset();
  ghost_.reset();
  problem_.clear();
  try {
    if (script_.policy) recording_ = std::make_unique<Recording>(script_);
    if (recording_) recordGhost();
  } catch (const std::exception& error) {
    problem_ = error.what();
  }
  cursor_ = recording_ ? std::min<double>(cursor_, recording_->steps()) : 0;
  Q_EMIT recordingChanged();
}

void Debugger::recordGhost() {
  Script other = script_;
  const auto choice = static_cast<Ghost>(std::min(ghostChoice_, static_cast<int>(Ghost::Agent)));
  if (choice == Ghost::None) return;
  if (choice == Ghost::OtherEngine) {
    other.engine = other.engine == Engine::Ode ? Engine::Bullet : Engine::Ode;
    ghostName_ = qt(optionOf(other.engine).label);
  } else if (choice == Ghost::Agent) {
    const Results& results = session_.results();
    const std::vector<int> agents = results.listed(setup_.group);
    const size_t index = ghostChoice_ - static_cast<int>(Ghost::Agent);
    if (index >= agents.size() ||
        results.setups()[agents[index]].task->actionSpace() != script_.task->actionSpace())
      return;
    other.policy = Session::runnable(results.policy(agents[index], session_.selection().repeat));
    ghostName_ = qt(results.setups()[agents[index]].agent.name);
  } else {
    other.changes.clear();
    other.shoves.clear();
    ghostName_ = isChanged() ? tr("original") : tr("nominal");
    if (!isChanged() && other.condition.values == other.task->nominalValues()) return;
    if (!isChanged()) other.changes.push_back({0, other.task->nominalValues()});
  }
  if (other.policy) ghost_ = std::make_unique<Recording>(other);
}

}  // namespace ballast
