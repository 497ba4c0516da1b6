#include "widgets/figures/tornado.h"

#include "widgets/style/controls.h"

namespace ballast {
namespace {

QString withUnit(double value, const Parameter& parameter) {
  return QString("%1 %2").arg(QString::number(value, 'g', 3), qt(parameter.unit)).trimmed();
}

}  // namespace

struct Tornado::Layout {
  Layout(const Tornado& chart, const QRectF& whole) : reach(chart.reach_) {
    scaled = std::ranges::count_if(chart.rows_,
                                   [](const Row& row) { return row.parameter.nominal != 0; });
    const int axes = scaled < chart.rows_.size() ? 2 : 1;
    rowHeight =
        std::min(26.0, (whole.height() - axes * kAxis) / static_cast<double>(chart.rows_.size()));
    textSize = std::clamp(static_cast<int>(rowHeight) - 2, 6, 12);
    double names = 0;
    for (const Row& row : chart.rows_)
      names = std::max(names, textWidth(figureFont(textSize), qt(row.parameter.label)));
    area = whole;
    bars = whole.adjusted(std::min(names + 6, 0.3 * whole.width()) + kValue, 0, -kValue, 0);
  }

  QRectF row(size_t index) const {
    return {area.left(),
            area.top() + static_cast<double>(index) * rowHeight + (index >= scaled ? kAxis : 0),
            area.width(), rowHeight};
  }
  Range logRange(bool fromZero) const {
    return {fromZero ? std::log(reach * kSmallestShare) : -std::log(reach), std::log(reach)};
  }
  double xOf(double number, bool fromZero) const {
    const Range range = logRange(fromZero);
    return bars.left() +
           bars.width() *
               std::clamp((std::log(number) - range.low) / (range.high - range.low), 0.0, 1.0);
  }
  double xOf(const Parameter& parameter, double value) const {
    return parameter.nominal == 0 ? xOf(value, true) : xOf(value / parameter.nominal, false);
  }

  void paintAxis(QPainter& painter, size_t first, size_t end, const Theme& theme) const {
    if (first == end) return;
    const bool fromZero = first >= scaled;
    const double bottom = row(end - 1).bottom();
    painter.setFont(figureFont(10));
    for (int decade = -12; decade <= 6; ++decade) {
      const double tick = std::pow(10, decade);
      if (!padded(logRange(fromZero), 1e-6).contains(std::log(tick))) continue;
      const double x = xOf(tick, fromZero);
      painter.setPen(decade == 0 && !fromZero ? theme.muted : theme.grid);
      painter.drawLine(QPointF(x, row(first).top()), QPointF(x, bottom));
      painter.setPen(theme.muted);
      drawLine(painter, {x - 30, bottom, 60, 14}, Qt::AlignHCenter, numberText(tick));
    }
    painter.setFont(figureFont(11));
    painter.setPen(theme.text);
    drawLine(painter, {bars.left() - 40, bottom + 12, bars.width() + 80, 16}, Qt::AlignHCenter,
             fromZero ? QObject::tr("Value, in the parameter's unit (nominally 0)")
                      : QObject::tr("Factor on the nominal value"));
  }

  static constexpr double kAxis = 32;
  static constexpr double kValue = 84;
  double reach;
  size_t scaled;
  double rowHeight;
  int textSize;
  QRectF area;
  QRectF bars;
};

Tornado::Tornado(const Task& task, const BreakingPoints& found, const BreakingSettings& settings,
                 const QColor& colour)
    : reach_(settings.reach), colour_(colour) {
  for (const BreakingPoint& point : found.points) {
    const Parameter& parameter = task.parameters()[point.parameter];
    if (rows_.empty() || rows_.back().parameter.name != parameter.name)
      rows_.push_back({parameter});
    rows_.back().sides[point.upward ? 1 : 0] = point;
  }
  std::ranges::stable_sort(rows_, {}, [](const Row& row) {
    double nearest = std::numeric_limits<double>::infinity();
    for (const auto& side : row.sides) {
      if (!side || !side->value) continue;
      nearest = std::min(nearest, row.parameter.nominal == 0
                                      ? *side->value
                                      : std::abs(std::log(*side->value / row.parameter.nominal)));
    }
    return std::pair(row.parameter.nominal == 0, nearest);
  });
  caption = QObject::tr("Along a bar, %1 % of episodes or more succeed. Whiskers: 95 %.")
                .arg(100 * settings.rate);
}

void Tornado::paintRow(QPainter& painter, const Layout& layout, size_t index,
                       const Theme& theme) const {
  const Row& row = rows_[index];
  const QRectF line = layout.row(index);
  const double y = line.center().y();
  const double half = 0.3 * line.height();
  painter.setFont(figureFont(layout.textSize));
  painter.setPen(theme.text);
  drawLine(painter, {line.topLeft(), QPointF(layout.bars.left() - Layout::kValue, line.bottom())},
           Qt::AlignLeft, qt(row.parameter.label));
  for (const auto& side : row.sides) {
    if (!side) continue;
    const auto xOf = [&](double value) { return layout.xOf(row.parameter, value); };
    const double end = side->value.value_or(side->end);
    painter.fillRect(
        QRectF(QPointF(xOf(row.parameter.nominal), y - half), QPointF(xOf(end), y + half))
            .normalized(),
        faded(colour_, side->value ? 0.8 : 0.35));
    if (side->value) {
      painter.setPen(QPen(theme.error, 1.4));
      painter.drawLine(QPointF(xOf(side->interval.low), y), QPointF(xOf(side->interval.high), y));
      for (const double x : {xOf(side->interval.low), xOf(side->interval.high)})
        painter.drawLine(QPointF(x, y - half), QPointF(x, y + half));
    }
    painter.setFont(figureFont(std::min(layout.textSize, 11)));
    painter.setPen(side->value ? theme.text : theme.muted);
    const QString text = side->value ? withUnit(end, row.parameter) + (side->recovers ? " *" : "")
                                     : QObject::tr("holds");
    drawLine(painter,
             {side->upward ? layout.bars.right() + 6 : layout.bars.left() - Layout::kValue,
              line.top(), Layout::kValue - 6, line.height()},
             side->upward ? Qt::AlignLeft : Qt::AlignRight, text);
  }
}

void Tornado::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const Layout layout(*this, area);
  layout.paintAxis(painter, 0, layout.scaled, theme);
  layout.paintAxis(painter, layout.scaled, rows_.size(), theme);
  for (size_t index = 0; index < rows_.size(); ++index) paintRow(painter, layout, index, theme);
}

QRectF Tornado::rowRect(const QRectF& area, int row) const { return Layout(*this, area).row(row); }

std::optional<BreakingPoint> Tornado::pointAt(const QRectF& area, QPointF position) const {
  const Layout layout(*this, area);
  for (size_t index = 0; index < rows_.size(); ++index) {
    if (!layout.row(index).contains(position)) continue;
    return rows_[index]
        .sides[index >= layout.scaled || position.x() > layout.bars.center().x() ? 1 : 0];
  }
  return std::nullopt;
}

QString Tornado::describe(const QRectF& area, QPointF point) const {
  const auto side = pointAt(area, point);
  if (!side) return {};
  const auto row = std::ranges::find_if(rows_, [&](const Row& one) {
    return std::ranges::any_of(
        one.sides, [&](const auto& own) { return own && own->parameter == side->parameter; });
  });
  const auto text = [&](double value) { return withUnit(value, row->parameter); };
  const QString head =
      QObject::tr("%1, nominally %2\n").arg(qt(row->parameter.label), text(row->parameter.nominal));
  if (!side->value)
    return head + QObject::tr("Holds as far as the search went, to %1").arg(text(side->end));
  return head +
         QObject::tr("Breaks at %1 (%2 to %3)")
             .arg(text(*side->value), text(side->interval.low), text(side->interval.high)) +
         (side->recovers ? QObject::tr("\n* It holds again further out") : QString()) +
         QObject::tr("\nClick to watch it");
}

Table Tornado::table() const {
  Table table = {{"parameter", "unit", "nominal", "direction", "searched_to", "breaks_at", "ci_low",
                  "ci_high", "recovers"}};
  for (const Row& row : rows_) {
    for (const auto& side : row.sides) {
      if (!side) continue;
      table.rows.push_back({row.parameter.name, row.parameter.unit, row.parameter.nominal,
                            side->upward ? "up" : "down", side->end, side->value,
                            side->value ? Entry(side->interval.low) : Entry(),
                            side->value ? Entry(side->interval.high) : Entry(),
                            side->recovers ? 1 : 0});
    }
  }
  return table;
}

QSizeF Tornado::naturalSize() const { return {680, 70 + 22 * static_cast<double>(rows_.size())}; }

}  // namespace ballast
