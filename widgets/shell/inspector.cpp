#include "widgets/shell/inspector.h"

#include <fmt/format.h>

#include <QScrollBar>

#include "widgets/model/edits.h"

namespace ballast {

using Kind = Selection::Kind;

Inspector::Inspector(Session& session) : session_(session) {
  setProperty("role", "card");
  setObjectName("Inspector");
  auto* header = makeLayout<QHBoxLayout>(nullptr, 0, 2);
  header->setContentsMargins(10, 5, 6, 0);
  title_->setMinimumHeight(remove_->sizeHint().height());
  header->addWidget(title_, 1);
  header->addWidget(duplicate_);
  header->addWidget(remove_);
  refusal_->setWordWrap(true);
  refusal_->setObjectName("refusal");
  auto* layout = makeLayout<QVBoxLayout>(this, 1, 2);
  layout->addLayout(header);
  layout->addWidget(refusal_);
  layout->addWidget(scroll_, 1);

  connect(duplicate_, &QToolButton::clicked, this, [this] { duplicateSelected(session_); });
  connect(remove_, &QToolButton::clicked, this, [this] { removeSelected(session_); });
  connect(&session, &Session::projectChanged, this, &Inspector::follow);
  connect(&session, &Session::selectionChanged, this, &Inspector::follow);
  connect(&session.document(), &Document::refused, this, [this](const QString& reason) {
    refusal_->setText(reason);
    refusal_->show();
  });
  follow();
}

std::string Inspector::shapeOfSelection() const {
  const Project& project = session_.project();
  const Selection& selection = session_.selection();
  std::string shape = project.task.name + project.task.mechanism;
  switch (selection.kind) {
    case Kind::Task:
      return shape + fmt::format(" task {}", project.task.actions == Actions::Position);
    case Kind::Sweep:
      return shape + fmt::format(" sweep {} {}", selection.sweep,
                                 project.sweeps[selection.sweep].y.has_value());
    case Kind::Transfer: return shape + fmt::format(" transfer {}", selection.transfer);
    case Kind::Vary: return shape + fmt::format(" vary {}", selection.vary);
    case Kind::Agent: break;
  }
  const Agent& agent = project.agents[selectedAgent(session_)];
  shape +=
      fmt::format(" agent {} {} {} {}", selectedAgent(session_), static_cast<int>(agent.source),
                  static_cast<int>(agent.learner.kind), agent.policyChecksum);
  for (const auto& entry : agent.robustness.uncertainty) shape += " " + entry.first;
  return shape;
}

Form* Inspector::makeForm() {
  const Selection& selection = session_.selection();
  const std::array titles = {tr("Project"), tr("Agent"), tr("Sweep"), tr("Transfer"), tr("Study")};
  title_->setFullText(titles[static_cast<size_t>(selection.kind)]);
  switch (selection.kind) {
    case Kind::Task: return makeTaskForm(session_);
    case Kind::Sweep: return makeSweepForm(session_, selection.sweep);
    case Kind::Transfer: return makeTransferForm(session_, selection.transfer);
    case Kind::Vary: return makeVaryForm(session_, selection.vary);
    case Kind::Agent: break;
  }
  return makeAgentForm(session_, selectedAgent(session_));
}

void Inspector::follow() {
  refusal_->hide();
  const Kind kind = session_.selection().kind;
  remove_->setVisible(kind != Kind::Task);
  duplicate_->setVisible(kind != Kind::Task && kind != Kind::Vary);
  if (shapeOfSelection() == shape_) return form_->refresh();
  shape_ = shapeOfSelection();
  if (form_ != nullptr) {
    // One of its own controls may be what called this, so it goes later, and edits nothing more.
    form_->setEnabled(false);
    scroll_->takeWidget()->setParent(this);
    form_->deleteLater();
  }
  form_ = makeForm();
  showIn(scroll_, form_);
}

}  // namespace ballast
