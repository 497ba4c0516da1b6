#include "widgets/forms/fields_form.h"

#include <QCheckBox>
#include <QLineEdit>
#include <cmath>

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "widgets/forms/number_text.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

template <class Number>
Number checked(double value, const Field& field) {
  requireWithin("", value, field.range, field.unit);
  if (std::is_integral_v<Number> && value != std::floor(value))
    throw InputError("needs a whole number");
  return static_cast<Number>(value);
}

void assignText(const Field& field, const QString& text) {
  std::visit(
      Overloaded{[&](std::string* value) { *value = text.trimmed().toStdString(); },
                 [&](int* value) { *value = checked<int>(parseOneNumber(text), field); },
                 [&](double* value) { *value = checked<double>(parseOneNumber(text), field); },
                 [&](Automatic number) {
                   number.value->reset();
                   if (text.trimmed().isEmpty() || text.trimmed() == "auto") return;
                   *number.value = checked<double>(parseOneNumber(text), field);
                 },
                 [&]<class Number>(std::vector<Number>* list) {
                   list->clear();
                   for (const double value : parseNumbers(text))
                     list->push_back(checked<Number>(value, field));
                 },
                 [](const auto& /*hasNoText*/) {}},
      field.value);
}

void display(const Field& field, QWidget* editor) {
  const QSignalBlocker quiet(editor);
  auto* line = qobject_cast<QLineEdit*>(editor);
  const auto setText = [&](const QString& text) {
    if (line->text() == text) return;
    line->setText(text);
    line->setCursorPosition(0);
  };
  std::visit(
      Overloaded{[&](bool* flag) { static_cast<QCheckBox*>(editor)->setChecked(*flag); },
                 [&](const Choice& chosen) {
                   QStringList labels;
                   for (const Option& option : chosen.options) labels << qt(option.label);
                   auto* box = static_cast<ComboBox*>(editor);
                   box->setItems(labels, chosen.get());
                   for (int i = 0; i < box->count(); ++i) {
                     box->setItemData(i, asToolTip(qt(chosen.options[i].help)), Qt::ToolTipRole);
                   }
                 },
                 [&](std::string* text) { setText(qt(*text)); },
                 [&](Automatic number) {
                   setText(*number.value ? numbersText({**number.value}) : QString());
                   line->setPlaceholderText(
                       number.otherwise ? QObject::tr("automatic: %1").arg(*number.otherwise)
                                        : QObject::tr("automatic"));
                 },
                 [&]<class Number>(std::vector<Number>* list) {
                   setText(numbersText({list->begin(), list->end()}));
                 },
                 [&](auto* number) { setText(numbersText({static_cast<double>(*number)})); }},
      field.value);
}

}  // namespace

FieldsForm::FieldsForm(Document& document, Locate locate, Reconcile reconcile)
    : document_(document), locate_(std::move(locate)), reconcile_(std::move(reconcile)) {
  auto* grid = makeLayout<QGridLayout>(this, 0, 4);
  grid->setColumnStretch(1, 1);
  Project project = document_.project();
  for (const Field& field : locate_(project)) {
    const int index = static_cast<int>(rows_.size());
    QLabel* label = makeLabel(qt(field.label));
    label->setFixedWidth(kLabelWidth);
    label->setWordWrap(true);
    const Row row = {label, makeEditor(field, index),
                     field.unit.empty() ? nullptr : makeLabel(qt(field.unit), "muted")};
    row.editor->setObjectName(qt(field.key));
    row.editor->setAccessibleName(qt(field.label));
    for (QWidget* part : {row.label, row.editor}) part->setToolTip(asToolTip(qt(field.help)));
    auto* line = makeLayout<QHBoxLayout>(nullptr, 0, 4);
    line->addWidget(row.editor, 1);
    if (row.unit != nullptr) line->addWidget(row.unit);
    grid->addWidget(row.label, index, 0);
    grid->addLayout(line, index, 1);
    rows_.push_back(row);
  }
  refresh();
}

QWidget* FieldsForm::makeEditor(const Field& field, int index) {
  if (std::holds_alternative<bool*>(field.value)) {
    auto* box = new QCheckBox;
    connect(box, &QCheckBox::toggled, this, [this, index](bool on) {
      commit(index, [&](const Field& target) { *std::get<bool*>(target.value) = on; });
    });
    return box;
  }
  if (std::holds_alternative<Choice>(field.value)) {
    auto* box = new ComboBox(qt(field.label));
    connect(box, &QComboBox::currentIndexChanged, this, [this, index](int chosen) {
      commit(index, [&](const Field& target) { std::get<Choice>(target.value).set(chosen); });
    });
    return box;
  }
  auto* line = new QLineEdit;
  line->setMinimumWidth(40);
  connect(line, &QLineEdit::editingFinished, this, [this, index, line] {
    // Losing the focus is no edit; and this form may be on its way out, with its item gone.
    if (!line->isModified()) return;
    line->setModified(false);
    commit(index, [&](const Field& target) { assignText(target, line->text()); });
  });
  return line;
}

void FieldsForm::commit(int index, const std::function<void(const Field&)>& assign) {
  if (!isEnabled()) return;
  const QString label = rows_[index].editor->accessibleName();
  const bool accepted = document_.edit(tr("Change %1").arg(label), [&](Project& project) {
    try {
      assign(locate_(project)[index]);
    } catch (const InputError& error) {
      throw InputError(label.toStdString() + ": " + error.what());
    }
    if (reconcile_) reconcile_(document_.project(), project);
  });
  if (!accepted) refresh();
}

void FieldsForm::refresh() {
  Project project = document_.project();
  const Fields all = locate_(project);
  for (size_t i = 0; i < rows_.size(); ++i) {
    display(all[i], rows_[i].editor);
    for (QWidget* part : {rows_[i].label, rows_[i].editor, rows_[i].unit}) {
      if (part != nullptr && part->isHidden() == all[i].applies) part->setHidden(!all[i].applies);
    }
  }
}

}  // namespace ballast
