#pragma once

#include <QFrame>
#include <QScrollArea>

#include "widgets/forms/form.h"

namespace ballast {

/// The form of whichever item is selected, and the reason when an edit is refused.
class Inspector : public QFrame {
  Q_OBJECT

 public:
  explicit Inspector(Session& session);

 private:
  void follow();
  /// All that decides which rows the form has. While it stays the same, the form is kept, and with
  /// it the focus and a dragged handle.
  std::string shapeOfSelection() const;
  Form* makeForm();

  Session& session_;
  std::string shape_;
  Form* form_ = nullptr;
  ElidedLabel* title_ = new ElidedLabel("title");
  QLabel* refusal_ = makeLabel({}, "error");
  QToolButton* duplicate_ = makeIconButton("duplicate", tr("Duplicate"));
  QToolButton* remove_ = makeIconButton("remove", tr("Remove"));
  QScrollArea* scroll_ = makeScrollArea();
};

}  // namespace ballast
