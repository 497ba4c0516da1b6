#include "widgets/scene/scene_panel.h"

#include "core/rollout/training_models.h"
#include "widgets/figures/result_figures.h"

namespace ballast {
namespace {

bool samePlay(const Playback::Programme& a, const Playback::Programme& b) {
  return a.task->settings() == b.task->settings() && a.engine == b.engine && a.seed == b.seed &&
         a.conditions == b.conditions && a.episodes == b.episodes &&
         a.firstEpisode == b.firstEpisode;
}

}  // namespace

ScenePanel::ScenePanel(Session& session) : session_(session) {
  setProperty("role", "card");
  debug_->setObjectName("debugCell");
  debug_->setProperty("role", "small");
  debug_->setToolTip(tr("List this cell's episodes, and take the worst apart"));
  connect(debug_, &QPushButton::clicked, &session, &Session::debuggerWanted);
  auto* header = makeLayout<QHBoxLayout>(nullptr, 0, 10);
  header->addWidget(title_);
  condition_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  condition_->setMinimumHeight(leaveCell_->sizeHint().height());
  header->addWidget(condition_, 1);
  header->addWidget(badge_);
  header->addWidget(debug_);
  header->addWidget(leaveCell_);
  auto* layout = makeLayout<QVBoxLayout>(this, 0, 3);
  layout->setContentsMargins(10, 5, 10, 5);
  layout->addLayout(header);
  layout->addWidget(view_, 1);
  layout->addLayout(makeControls());

  frames_.setTimerType(Qt::PreciseTimer);
  frames_.setInterval(kFrameMilliseconds);
  connect(&frames_, &QTimer::timeout, this, &ScenePanel::tick);
  connect(leaveCell_, &QToolButton::clicked, this,
          [this] { session_.select([](Selection& selection) { selection.cell.reset(); }); });
  connect(&session, &Session::projectChanged, this, &ScenePanel::followSelection);
  connect(&session, &Session::selectionChanged, this, &ScenePanel::followSelection);
  connect(&session, &Session::resultsChanged, this, &ScenePanel::followPolicy);
  followSelection();
}

QLayout* ScenePanel::makeControls() {
  QToolButton* step = makeIconButton("step", tr("One step"));
  QToolButton* next = makeIconButton("restart", tr("Next episode"));
  status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  connect(play_, &QToolButton::clicked, this, [this] { setPlaying(!playing_); });
  connect(step, &QToolButton::clicked, this, [this] {
    setPlaying(false);
    play([this] { playback_->stepOnce(); });
  });
  connect(next, &QToolButton::clicked, this, [this] {
    playback_->nextEpisode();
    redraw();
  });

  auto* controls = makeLayout<QHBoxLayout>(nullptr, 0, 4);
  for (QWidget* control : std::initializer_list<QWidget*>{play_, step, next, speed_, seed_}) {
    controls->addWidget(control);
  }
  controls->addSpacing(4);
  controls->addWidget(status_, 1);
  controls->addWidget(scale_);
  return controls;
}

Playback::Programme ScenePanel::programme() const {
  const Selection& selection = session_.selection();
  const Results& results = session_.results();
  const uint32_t seed = results.seedOf(selection.repeat);
  const Setup* setup =
      results.project().agents.empty() ? nullptr : &results.setups()[selection.setup];
  const auto task = setup != nullptr ? setup->task : std::make_shared<Task>(results.project().task);
  if (setup != nullptr && selection.cell) {
    const Sweep& sweep = setup->sweeps[selection.sweep];
    return {task, sweep.engine,   {conditionOf(*task, sweep, *selection.cell)},
            seed, sweep.episodes, sweep.firstEpisode};
  }
  Playback::Programme programme = {task, task->settings().engine, {{task->nominalValues()}}, seed};
  if (setup != nullptr && setup->agent.robustness.kind != Robustness::Nominal) {
    for (ParameterValues& values : backupModels(*task, setup->agent.robustness, seed)) {
      programme.conditions.push_back({std::move(values)});
    }
  }
  return programme;
}

void ScenePanel::followSelection() {
  seed_->refresh();
  debug_->setVisible(session_.selection().cell.has_value());
  leaveCell_->setVisible(session_.selection().cell.has_value());

  Playback::Programme wanted = programme();
  // Another agent in the same cell starts from the cell's first episode too.
  const bool replaysCell = sender() == &session_ && session_.selection().cell;
  if (!playback_ || replaysCell || !samePlay(playback_->programme(), wanted)) {
    if (playback_ && playback_->task().spec().title != wanted.task->spec().title)
      view_->camera().reset();
    playback_ = std::make_unique<Playback>(std::move(wanted));
  }
  followPolicy();
}

void ScenePanel::followPolicy() {
  const bool hasAgent = !session_.project().agents.empty();
  const int setup = session_.selection().setup;
  playable_ =
      hasAgent ? session_.playable(setup, session_.selection().repeat) : Session::Playable{};
  problem_.clear();
  playback_->setPolicy(playable_.policy);
  title_->setFullText(qt(hasAgent ? session_.results().setups()[setup].agent.name
                                  : playback_->task().spec().title));
  badge_->setText(playable_.learning ? tr("learning") : outOfDateText());
  badge_->setVisible(playable_.learning || playable_.outOfDate);
  updateTimer();
  redraw();
}

void ScenePanel::setPlaying(bool playing) {
  playing_ = playing;
  play_->setIcon(themedIcon(playing ? "pause" : "play"));
  updateTimer();
}

/// Nothing ticks unless something moves, so that an idle window uses no processor time.
void ScenePanel::updateTimer() {
  const bool moves = playing_ && isVisible() && playback_->hasPolicy();
  if (moves == frames_.isActive()) return;
  sinceFrame_.start();
  moves ? frames_.start() : frames_.stop();
}

void ScenePanel::resizeEvent(QResizeEvent* /*event*/) {
  // In a narrow panel the step and the return need the room.
  scale_->setVisible(width() > 520);
  speed_->setVisible(width() > 440);
}

void ScenePanel::showEvent(QShowEvent* /*event*/) { updateTimer(); }
void ScenePanel::hideEvent(QHideEvent* /*event*/) { frames_.stop(); }

void ScenePanel::tick() {
  // Without a graphics card, frames take the cores that an awaited result needs.
  frames_.setInterval(session_.worker().isRunning(Worker::Origin::LiveFirst)
                          ? 4 * kFrameMilliseconds
                          : kFrameMilliseconds);
  // After a stall the episode carries on, instead of jumping ahead.
  const double seconds = std::min(0.15, 1e-3 * static_cast<double>(sinceFrame_.restart()));
  play([&] { playback_->advance(seconds * speedOf(*speed_)); });
}

void ScenePanel::play(const std::function<void()>& steps) {
  try {
    steps();
  } catch (const std::exception& error) {
    problem_ = error.what();
    playback_->setPolicy(nullptr);
    updateTimer();
  }
  redraw();
}

void ScenePanel::redraw() {
  const bool hasAgent = !session_.project().agents.empty();
  const Shot shot = playback_->shot();
  view_->setStage(stageOf(
      shot, hasAgent ? colourOf(session_.results(), session_.selection().setup) : agentColour(0)));
  condition_->setFullText(
      conditionText(playback_->task(), playback_->condition(), playback_->programme().engine) +
      (shot.ghost ? tr(" · ghost: nominal") : QString()));
  status_->setFullText(statusText());
  scale_->setText(tr("Grid %1 m").arg(numberText(view_->stage().gridSpacing)));
}

QString ScenePanel::statusText() const {
  if (!playback_->hasPolicy()) return problem_.isEmpty() ? tr("Not trained yet") : problem_;
  const Episodes& episode = playback_->episode();
  if (episode.outcome(0).diverged) return tr("Diverged at step %1").arg(episode.steps(0));
  const QString pattern =
      episode.outcome(0).terminated ? tr("Ended at %1 · return %2") : tr("Step %1 · return %2");
  return pattern.arg(episode.steps(0)).arg(scoreText(episode.score(0)));
}

}  // namespace ballast
