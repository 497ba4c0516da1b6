#include "widgets/figures/plot.h"

namespace ballast {

QPointF Plot::at(double xValue, double yValue) const {
  return {area.left() + area.width() * (xValue - x.low) / (x.high - x.low),
          area.bottom() - area.height() * (yValue - y.low) / (y.high - y.low)};
}

double Plot::xValueAt(double position) const {
  return std::lerp(x.low, x.high, (position - area.left()) / area.width());
}

void Plot::drawXAxis(QPainter& painter, const QString& title, const Theme& theme, bool grid) const {
  painter.setFont(figureFont(10));
  for (const double tick : ticksIn(x, area.width() / 55)) {
    const double position = at(tick, y.low).x();
    painter.setPen(theme.grid);
    if (grid) painter.drawLine(QPointF(position, area.top()), QPointF(position, area.bottom()));
    painter.setPen(theme.muted);
    drawLine(painter, {position - 30, area.bottom(), 60, 17}, Qt::AlignHCenter, numberText(tick));
  }
  painter.setFont(figureFont(11));
  painter.setPen(theme.text);
  drawLine(painter, {area.left() - 40, area.bottom() + 16, area.width() + 80, 18}, Qt::AlignHCenter,
           title);
}

void Plot::drawYAxis(QPainter& painter, const QString& title, const Theme& theme, bool grid) const {
  painter.setFont(figureFont(10));
  double lastLabel = std::numeric_limits<double>::infinity();
  for (const double tick : ticksIn(y, std::max(2.5, area.height() / 34))) {
    const double position = at(x.low, tick).y();
    painter.setPen(theme.grid);
    if (grid) painter.drawLine(QPointF(area.left(), position), QPointF(area.right(), position));
    painter.setPen(theme.muted);
    const double inside = std::max(area.top() + 4, std::min(position, area.bottom() - 4));
    if (lastLabel - inside < 10) continue;
    lastLabel = inside;
    drawLine(painter, {area.left() - 46, inside - 8, 42, 16}, Qt::AlignRight, numberText(tick));
  }
  painter.setFont(figureFont(11));
  painter.setPen(theme.text);
  drawUpright(painter, {area.left() - kLeft, area.top() - 10, 16, area.height() + 20}, title);
}

}  // namespace ballast
