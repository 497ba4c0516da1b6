#pragma once

#include "widgets/forms/fields_form.h"
#include "widgets/model/session.h"
#include "widgets/style/controls.h"

namespace ballast {

/// The settings of one item of the project, in sections.
class Form : public QWidget {
  Q_OBJECT

 public:
  explicit Form(Session& session);

  /// Shows the project's values. The item must still have the shape that the form was built for.
  void refresh();

 protected:
  Session& session() const { return session_; }
  Document& document() const { return session_.document(); }

  void add(QWidget* widget) { layout_->addWidget(widget); }
  void addHeading(const QString& text, QWidget* button = nullptr);
  /// A labelled row that lines up with the rows of fields.
  void addRow(const QString& label, QWidget* editor);
  FieldsForm* makeFields(FieldsForm::Locate locate, FieldsForm::Reconcile reconcile = {});
  /// A section that is closed at first, and built when it is opened.
  void addFolded(const QString& title, const std::function<QWidget*()>& build);
  void onRefresh(std::function<void()> action);

 private:
  Session& session_;
  QVBoxLayout* layout_;
  std::vector<std::function<void()>> refreshers_;
};

Form* makeTaskForm(Session& session);
Form* makeAgentForm(Session& session, int agent);
Form* makeSweepForm(Session& session, int sweep);
Form* makeTransferForm(Session& session, int transfer);
Form* makeVaryForm(Session& session, int vary);

}  // namespace ballast
