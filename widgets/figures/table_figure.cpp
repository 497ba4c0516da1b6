#include "widgets/figures/table_figure.h"

#include <numeric>

#include "widgets/style/controls.h"

namespace ballast {
namespace {

constexpr double kRow = 22;
constexpr double kPadding = 22;
constexpr double kWidestColumn = 420;

std::vector<double> columnWidths(const TextTable& table) {
  std::vector<double> widths;
  for (size_t column = 0; column < table.header.size(); ++column) {
    double width = textWidth(figureFont(12, QFont::DemiBold), qt(table.header[column]));
    for (const auto& row : table.rows)
      width = std::max(width, textWidth(figureFont(12), qt(row[column])));
    widths.push_back(std::min(width, kWidestColumn) + kPadding);
  }
  return widths;
}

}  // namespace

TableFigure::TableFigure(TextTable table) : text(std::move(table)) {
  title = qt(text.title);
  caption = qt(text.caption);
}

std::shared_ptr<TableFigure> figureOf(TextTable table) {
  return table.rows.empty() ? nullptr : std::make_shared<TableFigure>(std::move(table));
}

QSizeF TableFigure::naturalSize() const {
  const std::vector<double> widths = columnWidths(text);
  return {std::max(560.0, std::accumulate(widths.begin(), widths.end(), 0.0)),
          kRow * static_cast<double>(text.rows.size() + 1) + 4};
}

void TableFigure::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const QSizeF natural = naturalSize();
  const double scale =
      std::min({1.0, area.width() / natural.width(), area.height() / natural.height()});
  const double width = area.width() / scale;
  const std::vector<double> widths = columnWidths(text);
  const double stretch = width / std::accumulate(widths.begin(), widths.end(), 0.0);
  painter.save();
  painter.translate(area.topLeft());
  painter.scale(scale, scale);

  double y = 1;
  const auto rule = [&](double thickness) {
    painter.setPen(QPen(theme.text, thickness));
    painter.drawLine(QPointF(0, y), QPointF(width, y));
  };
  const auto drawRow = [&](const std::vector<std::string>& row, QFont::Weight weight) {
    painter.setFont(figureFont(12, weight));
    painter.setPen(theme.text);
    double x = 0;
    for (size_t column = 0; column < row.size(); x += widths[column++] * stretch) {
      drawLine(painter, {x + 4, y, widths[column] * stretch - 8, kRow},
               column == 0 ? Qt::AlignLeft : Qt::AlignRight, qt(row[column]));
    }
    y += kRow;
  };
  rule(1.2);
  drawRow(text.header, QFont::DemiBold);
  rule(0.6);
  for (const auto& row : text.rows) drawRow(row, QFont::Normal);
  rule(1.2);
  painter.restore();
}

}  // namespace ballast
