#include "widgets/figures/interval_chart.h"

#include <QObject>

namespace ballast {
namespace {

void drawDot(QPainter& painter, QPointF at, const QColor& colour, const QColor& fill) {
  painter.setPen(QPen(colour, 1.8));
  painter.setBrush(fill);
  painter.drawEllipse(at, 3.8, 3.8);
}

struct Layout {
  Layout(const IntervalChart& chart, const QRectF& area, const Theme& theme) {
    for (const QString& name : chart.markNames) {
      const QColor fill = legend.empty() ? theme.card : theme.muted;
      legend.push_back({name, [fill, ink = theme.muted](QPainter& painter, QPointF at) {
                          drawDot(painter, at, ink, fill);
                        }});
    }
    double names = 0;
    double notes = 0;
    std::optional<Range> seen;
    std::optional<Range> reached;
    for (const IntervalChart::Row& row : chart.rows) {
      names = std::max(names, textWidth(figureFont(12), row.name) + 10);
      notes = std::max(notes,
                       textWidth(figureFont(11), row.outOfDate ? outOfDateText() : row.note) + 12);
      for (const IntervalChart::Mark& mark : row.marks) {
        seen = including(seen, mark.estimate.mean);
        for (const auto& [repeat, value] : mark.seeds) seen = including(seen, value);
        if (const auto& interval = mark.estimate.interval) {
          reached = including(including(reached, interval->low), interval->high);
        }
      }
    }
    values = seen.value_or(Range{0, 1});
    // Two seeds give an enormous interval, which may run off the chart.
    const Range most = padded(values, 1);
    if (reached) {
      values = including(including(values, std::max(reached->low, most.low)),
                         std::min(reached->high, most.high));
    }
    values = padded(values, 0.05);
    plot = area.adjusted(std::min(names, 0.45 * area.width()),
                         drawLegend(nullptr, area, legend, theme) + 2, -notes, -35);
    rowHeight = plot.height() / static_cast<double>(std::max<size_t>(chart.rows.size(), 1));
  }

  double xOf(double value) const {
    return plot.left() +
           plot.width() * std::clamp((value - values.low) / (values.high - values.low), 0.0, 1.0);
  }

  std::vector<LegendEntry> legend;
  Range values;
  QRectF plot;
  double rowHeight = 0;
};

void drawMark(QPainter& painter, const Layout& layout, const IntervalChart::Mark& mark, double y,
              const QColor& colour, const QColor& fill) {
  if (const auto& interval = mark.estimate.interval) {
    painter.setPen(QPen(faded(colour, 0.3), 7, Qt::SolidLine, Qt::FlatCap));
    painter.drawLine(QPointF(layout.xOf(interval->low), y), QPointF(layout.xOf(interval->high), y));
  }
  painter.setPen(QPen(faded(colour, 0.75), 1));
  for (const auto& [repeat, value] : mark.seeds) {
    painter.drawLine(QPointF(layout.xOf(value), y - 5), QPointF(layout.xOf(value), y + 5));
  }
  drawDot(painter, {layout.xOf(mark.estimate.mean), y}, colour, fill);
}

}  // namespace

void IntervalChart::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const Layout layout(*this, area, theme);
  const QRectF& plot = layout.plot;
  drawLegend(&painter, area, layout.legend, theme);
  painter.setFont(figureFont(10));
  for (const double tick : ticksIn(layout.values, plot.width() / 55)) {
    const double x = layout.xOf(tick);
    painter.setPen(theme.grid);
    painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()));
    painter.setPen(theme.muted);
    drawLine(painter, {x - 30, plot.bottom(), 60, 17}, Qt::AlignHCenter, numberText(tick));
  }
  painter.setFont(figureFont(11));
  painter.setPen(theme.text);
  drawLine(painter, {plot.left() - 60, plot.bottom() + 17, plot.width() + 120, 18},
           Qt::AlignHCenter, valueTitle);

  QRectF line(area.left(), plot.top(), area.width(), layout.rowHeight);
  const int textSize = std::clamp(static_cast<int>(layout.rowHeight) - 1, 6, 12);
  for (const Row& row : rows) {
    painter.setFont(figureFont(textSize));
    painter.setPen(theme.text);
    drawLine(painter, {line.topLeft(), QPointF(plot.left() - 8, line.bottom())}, Qt::AlignLeft,
             row.name);
    painter.setFont(figureFont(std::min(textSize, 11)));
    painter.setPen(row.outOfDate ? theme.warning : theme.text);
    drawLine(painter, line, Qt::AlignRight, row.outOfDate ? outOfDateText() : row.note);

    const QColor colour = faded(row.colour, row.outOfDate ? 0.4 : 1);
    const double apart = row.marks.size() > 1 ? std::min(0.22 * layout.rowHeight, 7.0) : 0;
    if (row.marks.size() > 1)
      drawMark(painter, layout, row.marks.front(), line.center().y() - apart, colour, theme.card);
    if (!row.marks.empty())
      drawMark(painter, layout, row.marks.back(), line.center().y() + apart, colour, colour);
    line.translate(0, layout.rowHeight);
  }
}

Table IntervalChart::table() const {
  Table table = {{"agent", "measure", "seeds", "mean", "sd", "ci_low", "ci_high", "out_of_date"}};
  for (const Row& row : rows) {
    for (int i = 0; i < std::ssize(row.marks); ++i) {
      const Estimate& estimate = row.marks[i].estimate;
      table.rows.push_back({row.name.toStdString(), markNames.value(i, valueTitle).toStdString(),
                            estimate.seeds, estimate.mean, estimate.deviation,
                            estimate.interval ? Entry(estimate.interval->low) : Entry(),
                            estimate.interval ? Entry(estimate.interval->high) : Entry(),
                            row.outOfDate ? 1 : 0});
    }
  }
  return table;
}

QString IntervalChart::describe(const QRectF& area, QPointF point) const {
  const Layout layout(*this, area, Theme::current());
  const double position = (point.y() - layout.plot.top()) / layout.rowHeight;
  if (position < 0 || position >= static_cast<double>(rows.size())) return {};
  const Row& row = rows[static_cast<size_t>(position)];
  QStringList lines = {row.name};
  for (int i = 0; i < std::ssize(row.marks); ++i) {
    const Estimate& estimate = row.marks[i].estimate;
    lines << markNames.value(i, valueTitle) + ": " + scoreText(estimate.mean);
    lines << (estimate.interval
                  ? QObject::tr("    95 % interval %1 to %2, over %3 seeds")
                        .arg(scoreText(estimate.interval->low), scoreText(estimate.interval->high))
                        .arg(estimate.seeds)
                  : QObject::tr("    One seed, so no interval"));
  }
  return lines.join('\n');
}

std::optional<IntervalChart::Mark> markOf(const Results& results, const Measure& measure,
                                          int setup) {
  std::map<int, double> seeds;
  std::vector<double> sample;
  for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
    if (const auto value = measure(setup, repeat)) sample.push_back(seeds[repeat] = *value);
  }
  if (sample.empty()) return std::nullopt;
  return {{estimateOf(sample), std::move(seeds)}};
}

void explainSeeds(IntervalChart& chart) {
  const auto best = std::ranges::max_element(
      chart.rows, {}, [](const IntervalChart::Row& row) { return row.marks[0].estimate.mean; });
  QString ties;
  for (IntervalChart::Row& row : chart.rows) {
    std::vector<double> leader;
    std::vector<double> own;
    for (const auto& [repeat, value] : row.marks[0].seeds) {
      if (!best->marks[0].seeds.contains(repeat)) continue;
      leader.push_back(best->marks[0].seeds.at(repeat));
      own.push_back(value);
    }
    if (own.size() < 2) continue;  // a mark would pass for a finding that two agents are alike
    if (&row == &*best || isClear(pairedDifference(leader, own))) continue;
    row.note.prepend("≈ ");
    ties = QObject::tr("≈ cannot be told from the best. ");
  }
  const bool hasIntervals = std::ranges::any_of(
      chart.rows, [](const IntervalChart::Row& row) { return row.marks[0].seeds.size() > 1; });
  chart.caption = hasIntervals ? ties + QObject::tr("Mean, 95 % interval, and each seed.")
                               : QObject::tr("One seed cannot tell which is better.");
}

QSizeF IntervalChart::naturalSize() const {
  return {680, 70 + static_cast<double>(rows.size()) * (markNames.isEmpty() ? 30 : 42)};
}

}  // namespace ballast
