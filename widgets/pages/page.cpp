#include "widgets/pages/page.h"

#include "widgets/model/edits.h"

namespace ballast {

Page::Page(Session& session) : session_(session) {
  makeLayout<QHBoxLayout>(controls_, 0, 6);
  turn_.setSingleShot(true);
  turn_.setInterval(1);
  connect(&turn_, &QTimer::timeout, this, &Page::work);
  connect(&session, &Session::resultsChanged, this, &Page::scheduleRefresh);
  for (const auto signal : {&Session::projectChanged, &Session::selectionChanged}) {
    connect(&session, signal, this, [this] {
      pending_.clear();  // their indices may be of items that are gone
      scheduleRefresh();
    });
  }
}

void Page::scheduleRefresh() {
  needsRefresh_ = true;
  if (isVisible() && !turn_.isActive()) turn_.start();
}

void Page::showEvent(QShowEvent* /*event*/) {
  if (needsRefresh_ || !pending_.empty()) turn_.start();
}

void Page::work() {
  if (!isVisible()) return;
  if (pending_.empty() && std::exchange(needsRefresh_, false)) refresh();
  if (!pending_.empty()) {
    const auto fill = std::move(pending_.front());
    pending_.pop_front();
    fill();
  }
  if (needsRefresh_ || !pending_.empty()) turn_.start();
}

void Page::setContent(QWidget* content) { makeLayout<QVBoxLayout>(this, 0, 0)->addWidget(content); }

void Page::addControl(const QString& label, QWidget* control) {
  if (!label.isEmpty()) controls_->layout()->addWidget(makeLabel(label, "muted"));
  controls_->layout()->addWidget(control);
}

QWidget* Page::makeSceneSlot() {
  auto* slot = new QWidget;
  slot->setObjectName("Scene");
  sceneSlot_ = makeLayout<QVBoxLayout>(slot, 0, 0);
  return slot;
}

Card* Page::makeMapCard(const QString& title) {
  auto* card = new Card(title);
  connect(card, &Card::cellChosen, this, [this](HeatMapView::Choice choice) {
    const std::vector<Setup>& setups = session_.results().setups();
    // The map may be a moment older than the project.
    if (choice.setup >= std::ssize(setups) || !setups[choice.setup].isListed() ||
        choice.sweep >= std::ssize(project().sweeps) ||
        choice.cell >= setups[choice.setup].sweeps[choice.sweep].cells()) {
      return;
    }
    session_.select([&](Selection& selection) {
      selection.setup = choice.setup;
      selection.sweep = choice.sweep;
      selection.cell = choice.cell;
    });
  });
  return card;
}

ComboBox* Page::makeSweepChoice() {
  auto* choice = new ComboBox(tr("Sweep"));
  choice->setMinimumContentsLength(9);
  connect(choice, &QComboBox::currentIndexChanged, this, [this](int sweep) {
    session_.select([&](Selection& selection) {
      selection.sweep = sweep;
      selection.cell.reset();
    });
  });
  addControl(tr("Sweep"), choice);
  return choice;
}

void Page::showSweeps(ComboBox* choice) const {
  QStringList names;
  for (const Sweep& sweep : project().sweeps) names << qt(sweep.name);
  choice->setItems(names, selection().sweep);
}

int Page::group() const {
  return project().agents.empty() ? 0 : session_.results().setups()[selection().setup].group;
}

SetupList Page::agents() const { return variantSetups(session_.results(), selection().levels); }

std::optional<HeatMapView::Choice> Page::playingCell() const {
  if (!selection().cell) return std::nullopt;
  return HeatMapView::Choice{selection().setup, selection().sweep, *selection().cell};
}

Card::Invitation Page::invitation(const QString& text, const QString& button, const Scope& scope,
                                  bool needsSweep) const {
  Session* session = &session_;
  if (project().agents.empty()) {
    return {tr("An agent is one way to train a policy. This project has none yet."),
            tr("Add an agent"), [session] { addAgent(*session, Robustness::Nominal); }};
  }
  if (needsSweep && project().sweeps.empty()) {
    return {tr("A sweep tests each agent over a grid of masses, lengths or noise."),
            tr("Add a sweep"), [session] { addSweep(*session, SweepKind::System); }};
  }
  if (session_.worker().isBusy()) return {text + "\n" + tr("It fills in as results arrive.")};
  return {text, button, [session, button, scope] { session->run(button, scope); }};
}

}  // namespace ballast
