#include "widgets/forms/form.h"

#include <QSettings>

namespace ballast {

Form::Form(Session& session) : session_(session), layout_(makeLayout<QVBoxLayout>(nullptr, 0, 4)) {
  auto* outer = makeLayout<QVBoxLayout>(this, 0, 0);
  outer->setContentsMargins(10, 2, 8, 8);
  outer->addLayout(layout_);
  outer->addStretch();
}

void Form::refresh() {
  for (const auto& action : refreshers_) action();
}

void Form::onRefresh(std::function<void()> action) {
  action();
  refreshers_.push_back(std::move(action));
}

void Form::addHeading(const QString& text, QWidget* button) {
  auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 4);
  row->setContentsMargins(0, 8, 0, 0);
  row->addWidget(makeLabel(text, "heading"), 1);
  if (button != nullptr) row->addWidget(button);
  layout_->addLayout(row);
}

void Form::addRow(const QString& label, QWidget* editor) {
  auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 4);
  QLabel* name = makeLabel(label);
  name->setFixedWidth(FieldsForm::kLabelWidth);
  row->addWidget(name);
  row->addWidget(editor, 1);
  layout_->addLayout(row);
}

FieldsForm* Form::makeFields(FieldsForm::Locate locate, FieldsForm::Reconcile reconcile) {
  auto* form = new FieldsForm(document(), std::move(locate), std::move(reconcile));
  refreshers_.emplace_back([form] { form->refresh(); });
  return form;
}

void Form::addFolded(const QString& title, const std::function<QWidget*()>& build) {
  auto* button = new QToolButton;
  button->setObjectName(title);
  button->setProperty("role", "fold");
  button->setText(title);
  button->setIcon(themedIcon("closed"));
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setCheckable(true);
  auto* holder = new QWidget;
  auto* inner = makeLayout<QVBoxLayout>(holder, 0, 0);
  add(button);
  add(holder);
  holder->hide();
  const QString key = "unfolded/" + title;
  connect(button, &QToolButton::toggled, this, [=](bool open) {
    if (open && inner->isEmpty()) inner->addWidget(build());
    holder->setVisible(open);
    button->setIcon(themedIcon(open ? "open" : "closed"));
    if (QSettings().value(key).toBool() != open) QSettings().setValue(key, open);
  });
  button->setChecked(QSettings().value(key).toBool());
}

}  // namespace ballast
