#pragma once

#include <set>

#include "widgets/figures/figure.h"

class QChart;

namespace ballast {

/// Curves with bands, drawn by Qt Charts.
struct LineChart final : Figure {
  struct Point {
    double x = 0;
    double y = 0;
    std::optional<Range> band = {};
    int seeds = 0;
  };
  struct Curve {
    QString name;
    QColor colour;
    bool outOfDate = false;
    std::vector<Point> points = {};  ///< By ascending x.
    bool dashed = false;
  };

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;

  /// Replaces all that `chart` shows. Long curves are thinned to what `xRange` can show.
  void fill(QChart& chart, QSizeF size, const Theme& theme, std::optional<Range> xRange = {}) const;
  /// Gives an unused colour to each curve whose own an earlier curve has.
  void separateColours();
  std::vector<LegendEntry> legend() const;
  /// Each curve's value nearest to `x`, which is in the axis's units.
  QString describeAt(double x) const;

  QSizeF naturalSize() const override { return {720, 300}; }

  QString xTitle;
  QString yTitle;
  QString xColumn;   ///< In CSV, where x is not divided by `xUnit`.
  double xUnit = 1;  ///< What 1 on the axis stands for.
  bool logarithmicX = false;
  std::vector<Curve> curves;
  std::set<double> marks;  ///< Values of x to mark along the bottom.
  QString markName;
};

}  // namespace ballast
