#include "widgets/debug/replay_panel.h"

#include <QApplication>
#include <QHBoxLayout>
#include <QMouseEvent>
#include <QProgressDialog>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/physics/kinematics.h"
#include "widgets/figures/animation.h"
#include "widgets/figures/figure.h"
#include "widgets/views/dialogs.h"

namespace ballast {
namespace {

/// Pixels of dragging that make a noticeable force.
constexpr double kDragUnit = 60;

Moment momentAt(const Recording& recording, double cursor) {
  const int step = std::min(static_cast<int>(cursor), recording.steps());
  const Recording::Frame& frame = recording.frames()[step];
  const Recording::Frame& next = recording.frames()[std::min(step + 1, recording.steps())];
  return between(*frame.model, frame.state, next.state, cursor - step);
}

}  // namespace

double noticeableForce(const Mechanism& model, int link) {
  double mass = 0;
  for (const Link& other : model.links) mass += other.mass;
  // A light pole on a heavy cart needs a gentler hand than the cart does.
  return 4 * std::sqrt(mass * model.links[link].mass);
}

ReplayPanel::ReplayPanel(Debugger& debugger) : debugger_(debugger) {
  setProperty("role", "card");
  setObjectName("Replay");
  view_->canvas()->installEventFilter(this);
  view_->canvas()->setMouseTracking(true);
  condition_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QToolButton* save = makeIconButton("export", tr("Save as an animation…"));
  connect(save, &QToolButton::clicked, this, &ReplayPanel::exportAnimation);
  auto* header = makeLayout<QHBoxLayout>(nullptr, 0, 10);
  header->addWidget(title_);
  header->addWidget(condition_, 1);
  header->addWidget(save);
  auto* layout = makeLayout<QVBoxLayout>(this, 0, 3);
  layout->setContentsMargins(10, 5, 8, 4);
  layout->addLayout(header);
  layout->addWidget(view_, 1);
  layout->addLayout(makeControls());

  frames_.setTimerType(Qt::PreciseTimer);
  frames_.setInterval(kFrameMilliseconds);
  connect(&frames_, &QTimer::timeout, this, &ReplayPanel::tick);
  connect(&debugger, &Debugger::episodeStarted, this, [this] { setPlaying(true); });
  for (const auto signal : {&Debugger::recordingChanged, &Debugger::cursorMoved})
    connect(&debugger, signal, this, &ReplayPanel::redraw);
  redraw();
}

QLayout* ReplayPanel::makeControls() {
  auto* controls = makeLayout<QHBoxLayout>(nullptr, 0, 3);
  controls->addWidget(play_);
  connect(play_, &QToolButton::clicked, this, [this] {
    const Recording* recording = debugger_.recording();
    if (!playing_ && recording != nullptr && debugger_.step() == recording->steps())
      debugger_.moveCursor(0);
    setPlaying(!playing_);
  });
  const auto moveTo = [this](int step) {
    setPlaying(false);
    debugger_.moveCursor(step);
  };
  for (const int direction : {-1, 1}) {
    QToolButton* button = direction < 0 ? makeIconButton("back", tr("One step back"))
                                        : makeIconButton("step", tr("One step on"));
    button->setAutoRepeat(true);
    connect(button, &QToolButton::clicked, this,
            [=, this] { moveTo(debugger_.step() + direction); });
    controls->addWidget(button);
  }
  timeline_->setObjectName("timeline");
  timeline_->setAccessibleName(tr("Time"));
  connect(timeline_, &QSlider::valueChanged, this, moveTo);
  time_->setFixedWidth(fontMetrics().horizontalAdvance("00.00 s") + 4);
  time_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  controls->addWidget(speed_);
  controls->addSpacing(4);
  controls->addWidget(timeline_, 1);
  controls->addWidget(time_);
  return controls;
}

void ReplayPanel::setPlaying(bool playing) {
  playing_ = playing && debugger_.recording() != nullptr;
  play_->setIcon(themedIcon(playing_ ? "pause" : "play"));
  sinceFrame_.start();
  playing_&& isVisible() ? frames_.start() : frames_.stop();
}

void ReplayPanel::showEvent(QShowEvent* /*event*/) { setPlaying(playing_); }
void ReplayPanel::hideEvent(QHideEvent* /*event*/) { frames_.stop(); }

void ReplayPanel::tick() {
  const Recording* recording = debugger_.recording();
  if (recording == nullptr || debugger_.step() == recording->steps()) return setPlaying(false);
  const double seconds = std::min(0.1, 1e-3 * static_cast<double>(sinceFrame_.restart()));
  // Time stands still while a push is being aimed.
  if (!dragged_)
    debugger_.moveCursor(debugger_.cursor() + seconds * speedOf(*speed_) / recording->timeStep());
}

Stage ReplayPanel::stageAt(double cursor) const {
  const Recording& recording = *debugger_.recording();
  const Mechanism nominal = recording.task().nominalModel(recording.script().engine);
  Shot shot = {&recording.task(), &nominal, momentAt(recording, cursor)};
  if (const Recording* ghost = debugger_.ghost()) shot.ghost = momentAt(*ghost, cursor);
  std::optional<Shove> shown = dragged_;
  for (const Shove& shove : recording.script().shoves) {
    // An arrow stays for three times the push, or it would be missed.
    if (!dragged_ && cursor >= shove.step && cursor < shove.step + 3 * shove.steps) shown = shove;
  }
  if (shown)
    shot.push = {shown->link,
                 shown->force * (1 / noticeableForce(*shot.moment.model, shown->link))};
  return stageOf(shot, debugger_.colour());
}

void ReplayPanel::redraw() {
  const Recording* recording = debugger_.recording();
  timeline_->setEnabled(recording != nullptr);
  if (recording == nullptr) {
    dragged_.reset();
    title_->setFullText(tr("Replay"));
    condition_->setFullText(debugger_.problem().isEmpty()
                                ? tr("There is no trained policy to play yet.")
                                : debugger_.problem());
    return view_->setStage({});
  }
  const QSignalBlocker quiet(timeline_);
  timeline_->setRange(0, recording->steps());
  timeline_->setValue(debugger_.step());
  time_->setText(QString("%1 s").arg(debugger_.cursor() * recording->timeStep(), 0, 'f', 2));
  title_->setFullText(qt(debugger_.setup().agent.name));
  const Script& script = recording->script();
  condition_->setFullText(conditionText(
      recording->task(), {recording->valuesAt(debugger_.step()), script.condition.noise},
      script.engine));
  view_->setStage(stageAt(debugger_.cursor()));
}

Vec2 ReplayPanel::centreOf(int link) const {
  const Moment moment = momentAt(*debugger_.recording(), debugger_.cursor());
  return posesOf(*moment.model, moment.state)[link].toWorld(moment.model->links[link].centre());
}

std::optional<int> ReplayPanel::linkAt(QPointF position) const {
  if (debugger_.recording() == nullptr) return std::nullopt;
  const Moment moment = momentAt(*debugger_.recording(), debugger_.cursor());
  const Poses poses = posesOf(*moment.model, moment.state);
  std::optional<int> nearest;
  double least = 14;
  for (int i = 0; i < moment.model->jointCount(); ++i) {
    const Link& link = moment.model->links[i];
    const QPointF from = view_->toScreen(poses[i].toWorld(link.from));
    const QPointF along = view_->toScreen(poses[i].toWorld(link.to)) - from;
    const double share = QPointF::dotProduct(position - from, along) /
                         std::max(QPointF::dotProduct(along, along), 1e-9);
    const double distance = QLineF(from + std::clamp(share, 0.0, 1.0) * along, position).length();
    if (link.shape == ballast::Shape::None || distance >= least) continue;
    least = distance;
    nearest = i;
  }
  return nearest;
}

/// In the plane of motion, in the direction that the drag has on screen.
Vec2 ReplayPanel::forceTowards(int link, QPointF position) const {
  const Vec2 centre = centreOf(link);
  const QPointF origin = view_->toScreen(centre);
  const QPointF x = view_->toScreen(centre + Vec2{0.01, 0}) - origin;
  const QPointF y = view_->toScreen(centre + Vec2{0, 0.01}) - origin;
  const QPointF inPlane =
      QTransform(x.x(), x.y(), y.x(), y.y(), 0, 0).inverted().map(position - origin);
  const Vec2 direction = {inPlane.x(), inPlane.y()};
  const double size =
      QLineF(origin, position).length() / kDragUnit *
      noticeableForce(*debugger_.recording()->frames()[debugger_.step()].model, link);
  return direction * (size / std::max(direction.length(), 1e-9));
}

bool ReplayPanel::eventFilter(QObject* /*canvas*/, QEvent* event) {
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (mouse == nullptr) return false;
  const bool plain = mouse->button() == Qt::LeftButton && mouse->modifiers() == Qt::NoModifier;
  if (event->type() == QEvent::MouseButtonPress && plain) {
    if (const auto link = linkAt(mouse->position())) dragged_ = Shove{.link = *link};
  } else if (event->type() == QEvent::MouseMove && !dragged_) {
    view_->canvas()->setCursor(linkAt(mouse->position()) ? Qt::OpenHandCursor : Qt::ArrowCursor);
  } else if (event->type() == QEvent::MouseMove) {
    dragged_->force = forceTowards(dragged_->link, mouse->position());
    redraw();
  } else if (event->type() == QEvent::MouseButtonRelease && dragged_) {
    const Shove shove = std::exchange(dragged_, std::nullopt).value_or(Shove{});
    if (shove.force == Vec2{}) return true;
    debugger_.shove(shove.link, shove.force);
    setPlaying(true);
    return true;
  }
  return dragged_.has_value();
}

void ReplayPanel::exportAnimation() {
  constexpr int kHundredthsEach = 4;
  constexpr int kMostFrames = 1500;
  if (debugger_.recording() == nullptr) return;
  setPlaying(false);
  // Taken now, because a job may replace the recording while the dialogs are open.
  const double stepsEach =
      speedOf(*speed_) * kHundredthsEach / 100 / debugger_.recording()->timeStep();
  const int count = std::min(
      kMostFrames, static_cast<int>(std::ceil(debugger_.recording()->steps() / stepsEach)) + 1);
  std::vector<Stage> stages;
  stages.reserve(count);
  for (int frame = 0; frame < count; ++frame) stages.push_back(stageAt(frame * stepsEach));
  const auto file =
      askFileToSave(this, tr("Save as an animation"), qt(debugger_.setup().agent.name), "gif");
  if (!file) return;

  SceneView offscreen;
  offscreen.camera().lookAs(view_->camera());
  offscreen.resize(800, 450);
  QProgressDialog progress(tr("Drawing the animation…"), tr("Cancel"), 0, count, this);
  progress.setWindowModality(Qt::WindowModal);
  const auto draw = [&](int frame) {
    progress.setValue(frame);
    if (progress.wasCanceled()) return QImage();
    offscreen.setStage(stages[frame]);
    return offscreen.grab().toImage();
  };
  attempt(this, tr("The animation was not saved"), [&] {
    if (const auto gif = animatedGif(count, kHundredthsEach, draw)) writeFile(*file, *gif);
  });
}

}  // namespace ballast
