#include "widgets/lab/radius_bar.h"

#include <QPushButton>

#include "widgets/figures/figure.h"

namespace ballast {
namespace {

constexpr int kPositions = 200;

/// The radius at the slider's end, by which nature has taken about half of all probability.
double widestRadius(SetKind kind) {
  return std::array{1.0, 0.5, 2.0, 0.7, 0.7, 8.0, 0.5}[static_cast<size_t>(kind)];
}

}  // namespace

RadiusBar::RadiusBar(Session& session, LabModel& model) : session_(session), model_(model) {
  setProperty("role", "card");
  slider_->setRange(0, kPositions);
  slider_->setSingleStep(4);
  slider_->setObjectName("radiusSlider");
  slider_->setAccessibleName(tr("Radius"));
  radius_->setMinimumWidth(170);
  iteration_->setMinimumWidth(96);
  QToolButton* restart = makeIconButton("restart", tr("Start value iteration from zero"));
  QToolButton* once = makeIconButton("step", tr("One iteration"));
  auto* finish = new QPushButton(tr("Solve"));
  finish->setObjectName("solve");
  auto* layout = makeLayout<QHBoxLayout>(this, 0, 6);
  layout->setContentsMargins(10, 5, 6, 5);
  layout->addWidget(radius_);
  layout->addWidget(slider_, 1);
  layout->addSpacing(24);
  for (QWidget* part : std::initializer_list<QWidget*>{iteration_, restart, once, play_, finish})
    layout->addWidget(part);

  playing_.setInterval(250);
  connect(&playing_, &QTimer::timeout, this, [this] {
    if (model_.isCurrent()) step();
  });
  connect(slider_, &QSlider::sliderPressed, this,
          [this] { gesture_ = session_.document().newGesture(); });
  connect(slider_, &QSlider::valueChanged, this, &RadiusBar::setRadius);
  connect(restart, &QToolButton::clicked, this, [this] { model_.setIteration(0); });
  connect(once, &QToolButton::clicked, this, &RadiusBar::step);
  connect(play_, &QToolButton::clicked, this, [this] { setPlaying(!playing_.isActive()); });
  connect(finish, &QPushButton::clicked, this, [this] {
    setPlaying(false);
    model_.setIteration(std::nullopt);
  });
  connect(&model, &LabModel::changed, this, &RadiusBar::refresh);
}

void RadiusBar::refresh() {
  const Ambiguity& ambiguity = session_.project().lab.ambiguity;
  radius_->setText(tr("Radius %1").arg(numberText(ambiguity.radius)));
  const auto iteration = model_.iteration();
  iteration_->setText(iteration ? tr("Iteration %1").arg(*iteration) : tr("Solved"));
  if (slider_->isSliderDown()) return;
  const QSignalBlocker quiet(slider_);
  slider_->setValue(qRound(
      kPositions * std::sqrt(std::min(1.0, ambiguity.radius / widestRadius(ambiguity.kind)))));
}

void RadiusBar::setRadius(int position) {
  // Squared, because policies change most at small radii.
  const double radius = widestRadius(session_.project().lab.ambiguity.kind) *
                        std::pow(1.0 * position / kPositions, 2);
  session_.document().edit(
      tr("Change the radius"),
      [&](Project& project) {
        project.lab.ambiguity.radius = QString::number(radius, 'g', 2).toDouble();
      },
      slider_->isSliderDown() ? gesture_ : 0);
}

void RadiusBar::step() {
  const LabSettings& lab = session_.project().lab;
  // By then the values have come within a thousandth of their limit.
  const double last = lab.horizon > 0 ? lab.horizon : 7 / (1 - lab.gamma);
  const int next = model_.iteration().value_or(0) + 1;
  if (next > last) setPlaying(false);
  model_.setIteration(next > last ? std::nullopt : std::optional(next));
}

void RadiusBar::setPlaying(bool playing) {
  play_->setIcon(themedIcon(playing ? "pause" : "play"));
  playing ? playing_.start() : playing_.stop();
}

void RadiusBar::hideEvent(QHideEvent* /*event*/) { setPlaying(false); }

}  // namespace ballast
