#pragma once

#include "core/report/contenders.h"
#include "widgets/figures/figure.h"

namespace ballast {

/// One row for each agent: its mean with the interval, and each seed as a small tick.
struct IntervalChart final : Figure {
  struct Mark {
    Estimate estimate;
    std::map<int, double> seeds = {};  ///< By repeat: one that failed or is unfinished has none.
  };
  struct Row {
    QString name;
    QColor colour;
    bool outOfDate = false;
    std::vector<Mark> marks = {};  ///< One, or one for each of `markNames`.
    QString note = {};             ///< At the row's right end.
  };

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;
  QString describe(const QRectF& area, QPointF point) const override;
  QSizeF naturalSize() const override;

  QString valueTitle;
  QStringList markNames;  ///< Empty, or two: before and after.
  std::vector<Row> rows;
};

/// The measure over the setup's seeds; nothing if no seed has it.
std::optional<IntervalChart::Mark> markOf(const Results& results, const Measure& measure,
                                          int setup);

/// Captions a chart whose rows have one mark with its seeds, and marks the rows that the data
/// cannot separate from the best.
void explainSeeds(IntervalChart& chart);

}  // namespace ballast
