#pragma once

#include <QGridLayout>
#include <QWidget>

#include "widgets/model/document.h"

namespace ballast {

/// A form made from a list of fields. Each change is one edit of the document.
class FieldsForm : public QWidget {
  Q_OBJECT

 public:
  /// Finds the fields in a project.
  using Locate = std::function<Fields(Project&)>;
  /// Changes whatever else must follow from an edit.
  using Reconcile = std::function<void(const Project& before, Project& after)>;

  FieldsForm(Document& document, Locate locate, Reconcile reconcile = {});

  /// Shows the document's values, and hides the fields that do not apply.
  void refresh();

  static constexpr int kLabelWidth = 122;

 private:
  struct Row {
    QWidget* label;
    QWidget* editor;
    QWidget* unit;
  };
  QWidget* makeEditor(const Field& field, int index);
  void commit(int index, const std::function<void(const Field&)>& assign);

  Document& document_;
  Locate locate_;
  Reconcile reconcile_;
  std::vector<Row> rows_;
};

}  // namespace ballast
