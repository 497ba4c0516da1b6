#pragma once

#include "widgets/figures/figure.h"

namespace ballast {

/// A rectangle with two linear axes, for the figures that paint themselves.
struct Plot {
  QRectF area;
  Range x;
  Range y;

  QPointF at(double xValue, double yValue) const;
  double xValueAt(double position) const;

  /// Each draws its ticks and its title outside the area, and with `grid` its lines inside.
  void drawXAxis(QPainter& painter, const QString& title, const Theme& theme, bool grid) const;
  void drawYAxis(QPainter& painter, const QString& title, const Theme& theme, bool grid) const;

  /// The room that the axes need.
  static constexpr double kLeft = 58;
  static constexpr double kBottom = 34;
};

}  // namespace ballast
