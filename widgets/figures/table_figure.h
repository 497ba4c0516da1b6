#pragma once

#include "core/report/text_table.h"
#include "widgets/figures/figure.h"

namespace ballast {

struct TableFigure final : Figure {
  explicit TableFigure(TextTable table);

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override { return text.exact; }
  QSizeF naturalSize() const override;

  TextTable text;
};

/// Null for a table without rows.
std::shared_ptr<TableFigure> figureOf(TextTable table);

}  // namespace ballast
