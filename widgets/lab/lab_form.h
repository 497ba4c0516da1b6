#pragma once

#include "widgets/forms/form.h"
#include "widgets/lab/experiments.h"

namespace ballast {

/// The lab's settings, and the tools that paint its grid.
class LabForm : public Form {
  Q_OBJECT

 public:
  explicit LabForm(Session& session);

  Experiment experiment() const { return static_cast<Experiment>(experiment_->currentIndex()); }
  /// What a click on the grid paints; empty if it only selects.
  std::optional<GridWorld::Tile> brush() const { return brush_; }

 Q_SIGNALS:
  void experimentChosen();

 private:
  const LabSettings& lab() const { return document().project().lab; }
  QWidget* makeGridTools();
  QWidget* makeSizeFields();

  ComboBox* experiment_ = new ComboBox(tr("Experiment"));
  std::optional<GridWorld::Tile> brush_;
  QSize size_;  // of the grid, as its two fields edit it
};

}  // namespace ballast
