#include "widgets/shell/variant_bar.h"

#include "core/project/study.h"
#include "widgets/model/edits.h"

namespace ballast {

VariantBar::VariantBar(Session& session) : session_(session) {
  layout_->setContentsMargins(12, 0, 0, 0);
  layout_->addWidget(makeLabel(tr("Showing"), "muted"));
  layout_->addStretch();
  connect(&session, &Session::projectChanged, this, &VariantBar::refresh);
  connect(&session, &Session::selectionChanged, this, &VariantBar::refresh);
  refresh();
}

void VariantBar::refresh() {
  const std::vector<Vary>& study = session_.project().study;
  setHidden(study.empty() || session_.project().agents.empty());
  for (; choices_.size() > study.size(); choices_.pop_back()) delete choices_.back();
  while (choices_.size() < study.size()) {
    auto* choice = new ComboBox(tr("Variant"));
    choice->setMinimumContentsLength(16);
    connect(choice, &QComboBox::currentIndexChanged, this,
            [this, list = choices_.size()](int level) {
              std::vector<int> levels = session_.selection().levels;
              levels[list] = level;
              session_.selectAgent(selectedAgent(session_), levels, session_.selection().kind);
            });
    layout_->insertWidget(layout_->count() - 1, choices_.emplace_back(choice));
  }
  for (size_t list = 0; list < study.size(); ++list) {
    QStringList labels;
    for (const Level& level : levelsOf(study[list])) labels << qt(level.label);
    choices_[list]->setItems(labels, session_.selection().levels[list]);
  }
}

}  // namespace ballast
