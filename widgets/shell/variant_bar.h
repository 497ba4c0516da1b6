#pragma once

#include "widgets/model/session.h"
#include "widgets/style/controls.h"

namespace ballast {

/// Chooses which variant of a study the pages show. Without a study it is hidden.
class VariantBar : public QWidget {
  Q_OBJECT

 public:
  explicit VariantBar(Session& session);

 private:
  void refresh();

  Session& session_;
  QHBoxLayout* layout_ = makeLayout<QHBoxLayout>(this, 0, 6);
  std::vector<ComboBox*> choices_;
};

}  // namespace ballast
