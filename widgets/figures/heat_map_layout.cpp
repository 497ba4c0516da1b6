#include "widgets/figures/heat_map_layout.h"

#include <QObject>

namespace ballast {
namespace {

constexpr double kColourBarWidth = 74;
constexpr double kGap = 10;

std::vector<LegendEntry> legendOf(const HeatMap& map) {
  const auto box = [](QPointF centre) { return QRectF(centre.x() - 7, centre.y() - 6, 14, 12); };
  std::vector<LegendEntry> legend;
  if (map.x.nominal && (map.y.nominal || !map.hasY())) {
    legend.push_back({QObject::tr("nominal"),
                      [=](QPainter& painter, QPointF at) { drawNominalMark(painter, box(at)); }});
  }
  bool trained = false;
  bool diverged = false;
  for (const HeatMap::Panel& panel : map.panels) {
    trained = trained || panel.trainedX || panel.trainedY;
    diverged = diverged || std::ranges::any_of(panel.cells, &HeatMap::Cell::diverged);
  }
  if (trained) {
    legend.push_back({QObject::tr("training range"),
                      [=](QPainter& painter, QPointF at) { drawTrainedMark(painter, box(at)); }});
  }
  if (map.leastSuccess) {
    legend.push_back({QObject::tr("%1 % succeed").arg(100 * *map.leastSuccess),
                      [](QPainter& painter, QPointF at) {
                        drawBoundary(painter, {QLineF(at - QPointF(7, 0), at + QPointF(7, 0))});
                      }});
  }
  if (diverged) {
    legend.push_back(
        {QObject::tr("diverged (corner: some episodes)"),
         [=](QPainter& painter, QPointF at) { drawDivergedMark(painter, box(at), true); }});
  }
  return legend;
}

}  // namespace

HeatMapLayout::HeatMapLayout(const HeatMap& map, const QRectF& area, const Theme& theme)
    : legend(legendOf(map)) {
  if (map.hasY()) {
    const QFontMetricsF metrics(figureFont(10));
    for (const double point : map.y.points) {
      tickColumn = std::max(tickColumn, metrics.horizontalAdvance(numberText(point)) + 6);
    }
  }
  const double legendHeight = drawLegend(nullptr, area, legend, theme);
  const QRectF room =
      area.adjusted(map.hasY() ? kTitle : 0, 0, -kColourBarWidth, -kTitle - legendHeight);

  const auto count = static_cast<int>(map.panels.size());
  int across = 1;
  double best = -1;
  for (int tried = 1; tried <= count; ++tried) {
    const int down = (count + tried - 1) / tried;
    QSizeF size(std::max(1.0, (room.width() + kGap) / tried - tickColumn - kGap) / map.columns(),
                std::max(1.0, room.height() / down - kHeading - kTickRow) / map.rows());
    // Cells may be oblong, which suits their numbers, but not stretched out of shape.
    if (map.hasY())
      size = {std::min(size.width(), 2.2 * size.height()),
              std::min(size.height(), 1.25 * size.width())};
    if (!map.hasY()) size.setHeight(std::min(size.height(), 64.0));
    const double merit = std::min(size.width() / 1.5, size.height());
    if (merit > best) std::tie(best, across, cell) = std::tuple(merit, tried, size);
  }

  const QSizeF plot(cell.width() * map.columns(), cell.height() * map.rows());
  const QSizeF stride(plot.width() + tickColumn + kGap, plot.height() + kHeading + kTickRow);
  const int down = (count + across - 1) / across;
  const QPointF first = room.center() + QPointF(tickColumn + (kGap - stride.width() * across) / 2,
                                                kHeading - stride.height() * down / 2);
  for (int i = 0; i < count; ++i) {
    const int row = i / across;
    plots.emplace_back(first + QPointF(stride.width() * (i % across), stride.height() * row), plot);
    allPlots |= plots.back();
  }
  const double barHeight = std::max(allPlots.height(), 90.0);
  colourBar = {allPlots.right() + kGap, allPlots.center().y() - barHeight / 2, 11, barHeight};
  legendArea = {QPointF(allPlots.left(), allPlots.bottom() + kTickRow + kTitle),
                area.bottomRight()};
  if (drawLegend(nullptr, legendArea, legend, theme) > legendHeight)
    legendArea.setLeft(area.left());
}

QRectF HeatMapLayout::cellRect(HeatMap::Place place) const {
  const QRectF& plot = plots[place.panel];
  return {QPointF(plot.left() + place.column * cell.width(),
                  plot.bottom() - (place.row + 1) * cell.height()),
          cell};
}

void drawNominalMark(QPainter& painter, const QRectF& cell) {
  painter.setBrush(Qt::NoBrush);
  // Dark inside light, so that it shows on every colour of the scale.
  for (const QPen& pen : {QPen(Qt::white, 3), QPen(QColor(0x14181f), 1.4)}) {
    painter.setPen(pen);
    painter.drawRoundedRect(cell, 3, 3);
  }
}

void drawTrainedMark(QPainter& painter, const QRectF& range) {
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(Qt::white, 2.6), QPen(QColor(0xe0218a), 1.8, Qt::DotLine)}) {
    painter.setPen(pen);
    painter.drawRect(range);
  }
}

void drawBoundary(QPainter& painter, const QList<QLineF>& edges) {
  for (const QPen& pen : {QPen(Qt::white, 3.6), QPen(QColor(0xd7301f), 2)}) {
    painter.setPen(pen);
    painter.drawLines(edges);
  }
}

void drawDivergedMark(QPainter& painter, const QRectF& cell, bool everyEpisode) {
  const QColor red(0xd7301f);
  if (everyEpisode) {
    painter.fillRect(cell, QColor(0xf3e3e0));
    painter.setPen(QPen(red, 1.2));
    const double half = 0.28 * std::min(cell.width(), cell.height());
    painter.drawLine(cell.center() - QPointF(half, half), cell.center() + QPointF(half, half));
    painter.drawLine(cell.center() - QPointF(half, -half), cell.center() + QPointF(half, -half));
    return;
  }
  const double side = 0.45 * std::min(cell.width(), cell.height());
  painter.setPen(QPen(Qt::white, 0.6));
  painter.setBrush(red);
  painter.drawPolygon(QPolygonF(
      {cell.topRight(), cell.topRight() - QPointF(side, 0), cell.topRight() + QPointF(0, side)}));
}

}  // namespace ballast
