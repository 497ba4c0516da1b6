#include <QGridLayout>
#include <QPushButton>

#include "core/report/contenders.h"
#include "widgets/debug/debug_panels.h"
#include "widgets/debug/replay_panel.h"

namespace ballast {
namespace {

/// A slider spans this many powers of ten each way from the nominal value, in hundredths.
constexpr int kSliderHalf = 250;

double valueAt(const Parameter& parameter, int position) {
  if (parameter.nominal == 0 && position == -kSliderHalf) return 0;
  const double value =
      (parameter.nominal == 0 ? 0.3 : parameter.nominal) * std::pow(10, position / 100.0);
  return std::clamp(value, parameter.valid.low, parameter.valid.high);
}

int positionOf(const Parameter& parameter, double value) {
  const double decades = std::log10(value / (parameter.nominal == 0 ? 0.3 : parameter.nominal));
  return qRound(std::clamp<double>(100 * decades, -kSliderHalf, kSliderHalf));
}

class HandsOnPanel final : public QFrame {
 public:
  HandsOnPanel(Debugger& debugger, Session& session) : debugger_(debugger), session_(session) {
    setProperty("role", "card");
    setObjectName("Hands on");
    auto* layout = makeLayout<QVBoxLayout>(this, 0, 3);
    layout->setContentsMargins(10, 8, 10, 8);
    layout->addWidget(makeLabel(tr("Branch from this moment"), "title"));
    for (Dial& dial : dials_) addDial(dial, *layout);
    layout->addLayout(makePushes());
    layout->addStretch();
    auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 6);
    row->addWidget(makeLabel(tr("Ghost"), "muted"));
    row->addWidget(ghost_, 1);
    layout->addLayout(row);
    connect(ghost_, &QComboBox::currentIndexChanged, &debugger, &Debugger::chooseGhost);
    connect(&debugger, &Debugger::recordingChanged, this, [this] { showChoices(); });
    connect(&debugger, &Debugger::cursorMoved, this, [this] { showValues(); });
    connect(&session, &Session::projectChanged, this, [this] { showChoices(); });
    showChoices();
  }

 private:
  struct Dial {
    ComboBox* parameter = new ComboBox(tr("Parameter"));
    QSlider* slider = new QSlider(Qt::Horizontal);
    QLabel* value = makeLabel({});
  };

  const Parameter& parameterOf(const Dial& dial) const {
    return debugger_.recording()->task().parameters()[dial.parameter->currentIndex()];
  }

  void addDial(Dial& dial, QVBoxLayout& layout) {
    dial.slider->setObjectName(&dial == dials_.data() ? "firstDial" : "secondDial");
    dial.slider->setAccessibleName(tr("The parameter's value"));
    dial.slider->setRange(-kSliderHalf, kSliderHalf);
    dial.slider->setSingleStep(2);
    dial.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    dial.value->setMinimumWidth(70);
    auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 6);
    row->addWidget(dial.parameter, 1);
    row->addWidget(dial.value);
    layout.addLayout(row);
    layout.addWidget(dial.slider);
    connect(dial.parameter, &QComboBox::currentIndexChanged, this, [this] { showValues(); });
    connect(dial.slider, &QSlider::valueChanged, this, [this, &dial](int position) {
      debugger_.changeParameter(dial.parameter->currentIndex(),
                                valueAt(parameterOf(dial), position));
    });
  }

  QLayout* makePushes() {
    auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 4);
    for (const double side : {-1, 1}) {
      auto* button = new QPushButton(side < 0 ? tr("← Push") : tr("Push →"));
      button->setToolTip(tr("Or drag from any body in the scene"));
      connect(button, &QPushButton::clicked, this, [this, side] {
        const Mechanism& model = *debugger_.recording()->frames()[debugger_.step()].model;
        const int link = Environment(debugger_.recording()->task(), Engine::Ode).pushedLink();
        debugger_.shove(link, {side * noticeableForce(model, link), 0});
      });
      row->addWidget(button);
    }
    undo_->setObjectName("undoChanges");
    undo_->setToolTip(tr("Back to the episode as it was scored"));
    connect(undo_, &QPushButton::clicked, &debugger_, &Debugger::undoChanges);
    row->addWidget(undo_);
    return row;
  }

  void showChoices() {
    setEnabled(debugger_.recording() != nullptr);
    if (!isEnabled()) return;
    const Task& task = debugger_.recording()->task();
    QStringList labels;
    for (const Parameter& parameter : task.parameters()) labels << qt(parameter.label);
    const bool sameTask = std::exchange(labels_, labels) == labels;
    for (Dial& dial : dials_) {
      dial.parameter->setItems(
          labels, sameTask ? dial.parameter->currentIndex()
                           : task.parameterIndex(&dial == dials_.data() ? "mass" : "length"));
    }
    QStringList ghosts = {tr("Original, or nominal"), tr("None"), tr("The other engine")};
    for (const int setup : session_.results().listed(debugger_.setup().group))
      ghosts << qt(nameInGroup(session_.results(), setup));
    ghost_->setItems(ghosts, ghost_->currentIndex());
    undo_->setEnabled(debugger_.isChanged());
    showValues();
  }

  void showValues() {
    for (const Dial& dial : dials_) {
      const double value =
          debugger_.recording()->valuesAt(debugger_.step())[dial.parameter->currentIndex()];
      dial.value->setText(
          QString("%1 %2").arg(QString::number(value, 'g', 3), qt(parameterOf(dial).unit)));
      const QSignalBlocker quiet(dial.slider);
      if (!dial.slider->isSliderDown()) dial.slider->setValue(positionOf(parameterOf(dial), value));
    }
  }

  Debugger& debugger_;
  Session& session_;
  std::array<Dial, 2> dials_;
  QStringList labels_;
  QPushButton* undo_ = new QPushButton(tr("Reset"));
  ComboBox* ghost_ = new ComboBox(tr("Ghost"));
};

}  // namespace

QWidget* makeHandsOnPanel(Debugger& debugger, Session& session) {
  return new HandsOnPanel(debugger, session);
}

}  // namespace ballast
