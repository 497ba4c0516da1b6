#pragma once

#include "core/evaluate/breaking_points.h"
#include "widgets/figures/figure.h"

namespace ballast {

/// How far each parameter can move before the policy breaks, with the most delicate one on top.
class Tornado final : public Figure {
 public:
  Tornado(const Task& task, const BreakingPoints& found, const BreakingSettings& settings,
          const QColor& colour);

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;
  QString describe(const QRectF& area, QPointF point) const override;
  QSizeF naturalSize() const override;

  int rowCount() const { return static_cast<int>(rows_.size()); }
  QRectF rowRect(const QRectF& area, int row) const;
  /// The breaking point on that side of that row.
  std::optional<BreakingPoint> pointAt(const QRectF& area, QPointF position) const;

 private:
  struct Row {
    Parameter parameter;
    std::array<std::optional<BreakingPoint>, 2> sides = {};  ///< Down, and up.
  };
  struct Layout;

  void paintRow(QPainter& painter, const Layout& layout, size_t index, const Theme& theme) const;

  std::vector<Row> rows_;  // those that are nominally 0 come last, on an axis of their own
  double reach_;
  QColor colour_;
};

}  // namespace ballast
