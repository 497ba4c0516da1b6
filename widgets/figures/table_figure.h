#pragma once

#include "widgets/figures/figure.h"

namespace ballast {

/// A table in two forms: rounded for reading, and exact for CSV. The first column holds names.
struct TableFigure final : Figure {
  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override { return exact; }
  QSizeF naturalSize() const override;

  QStringList header;
  std::vector<QStringList> rows;
  Table exact;
};

}  // namespace ballast
