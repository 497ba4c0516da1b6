#include "widgets/figures/table_figure.h"

#include <numeric>

namespace ballast {
namespace {

constexpr double kRow = 22;
constexpr double kPadding = 22;
constexpr double kWidestColumn = 420;

std::vector<double> columnWidths(const TableFigure& table) {
  std::vector<double> widths;
  for (int column = 0; column < table.header.size(); ++column) {
    double width = textWidth(figureFont(12, QFont::DemiBold), table.header[column]);
    for (const QStringList& row : table.rows)
      width = std::max(width, textWidth(figureFont(12), row[column]));
    widths.push_back(std::min(width, kWidestColumn) + kPadding);
  }
  return widths;
}

}  // namespace

QSizeF TableFigure::naturalSize() const {
  const std::vector<double> widths = columnWidths(*this);
  return {std::max(560.0, std::accumulate(widths.begin(), widths.end(), 0.0)),
          kRow * static_cast<double>(rows.size() + 1) + 4};
}

void TableFigure::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const QSizeF natural = naturalSize();
  const double scale =
      std::min({1.0, area.width() / natural.width(), area.height() / natural.height()});
  const double width = area.width() / scale;
  const std::vector<double> widths = columnWidths(*this);
  const double stretch = width / std::accumulate(widths.begin(), widths.end(), 0.0);
  painter.save();
  painter.translate(area.topLeft());
  painter.scale(scale, scale);

  double y = 1;
  const auto rule = [&](double thickness) {
    painter.setPen(QPen(theme.text, thickness));
    painter.drawLine(QPointF(0, y), QPointF(width, y));
  };
  const auto drawRow = [&](const QStringList& row, QFont::Weight weight) {
    painter.setFont(figureFont(12, weight));
    painter.setPen(theme.text);
    double x = 0;
    for (int column = 0; column < row.size(); x += widths[column++] * stretch) {
      drawLine(painter, {x + 4, y, widths[column] * stretch - 8, kRow},
               column == 0 ? Qt::AlignLeft : Qt::AlignRight, row[column]);
    }
    y += kRow;
  };
  rule(1.2);
  drawRow(header, QFont::DemiBold);
  rule(0.6);
  for (const QStringList& row : rows) drawRow(row, QFont::Normal);
  rule(1.2);
  painter.restore();
}

}  // namespace ballast
