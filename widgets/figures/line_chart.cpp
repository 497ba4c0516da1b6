#include "widgets/figures/line_chart.h"

#include <QAreaSeries>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QLogValueAxis>
#include <QScatterSeries>
#include <QValueAxis>
#include <span>

namespace ballast {
namespace {

using Points = std::span<const LineChart::Point>;

/// The points in view, and one more on each side so that the line runs to the edge.
Points within(Points points, Range range) {
  auto first = std::ranges::lower_bound(points, range.low, {}, &LineChart::Point::x);
  auto end = std::ranges::upper_bound(points, range.high, {}, &LineChart::Point::x);
  if (first != points.begin()) --first;
  if (end != points.end()) ++end;
  return {first, end};
}

/// The lowest and highest point of each stretch, so that no spike is lost. Both get the stretch's
/// widest band: a band that zigzags with them takes Qt a second to fill.
std::vector<LineChart::Point> thinned(Points points, size_t stretches) {
  if (points.size() <= 2 * stretches) return {points.begin(), points.end()};
  std::vector<LineChart::Point> kept;
  for (size_t i = 0; i < stretches; ++i) {
    const size_t first = points.size() * i / stretches;
    const Points part = points.subspan(first, points.size() * (i + 1) / stretches - first);
    const auto [lowest, highest] = std::ranges::minmax_element(part, {}, &LineChart::Point::y);
    std::optional<Range> band;
    for (const LineChart::Point& point : part) {
      if (point.band) band = including(including(band, point.band->low), point.band->high);
    }
    for (const auto& end : {std::min(lowest, highest), std::max(lowest, highest)})
      kept.emplace_back(*end).band = band;
  }
  return kept;
}

void style(QAbstractAxis& axis, const QString& title, const Theme& theme) {
  axis.setTitleText(title.toHtmlEscaped());
  axis.setTitleFont(figureFont(11));
  axis.setTitleBrush(theme.text);
  axis.setLabelsFont(figureFont(10));
  axis.setLabelsColor(theme.muted);
  axis.setGridLineColor(theme.grid);
  axis.setLinePenColor(theme.border);
  axis.setTruncateLabels(false);
}

QAbstractAxis* makeAxis(Range range, double ticks, bool logarithmic) {
  if (logarithmic) {
    auto* axis = new QLogValueAxis;
    axis->setRange(range.low, range.high);
    axis->setLabelFormat("%g");
    return axis;
  }
  auto* axis = new QValueAxis;
  axis->setRange(range.low, range.high);
  axis->setTickInterval(tickStep(range, ticks));
  axis->setTickType(QValueAxis::TicksDynamic);
  axis->setLabelFormat("%g");
  return axis;
}

void addCurve(QChart& chart, const LineChart::Curve& curve, Points points, double xUnit) {
  QList<QPointF> middle;
  QList<QPointF> upper;
  QList<QPointF> lower;
  for (const LineChart::Point& point : points) {
    const double x = point.x / xUnit;
    const Range band = point.band.value_or(Range{point.y, point.y});
    middle.append({x, point.y});
    upper.append({x, band.high});
    lower.append({x, band.low});
  }
  // `replace` takes all points at once; appending them one by one takes seconds.
  const auto series = [](const QList<QPointF>& values, QObject* owner) {
    auto* line = new QLineSeries(owner);
    line->replace(values);
    return line;
  };
  const QColor colour = faded(curve.colour, curve.outOfDate ? 0.5 : 1);
  auto* band = new QAreaSeries;
  band->setUpperSeries(series(upper, band));
  band->setLowerSeries(series(lower, band));
  QLineSeries* line = series(middle, nullptr);
  for (QAbstractSeries* added : std::initializer_list<QAbstractSeries*>{band, line}) {
    chart.addSeries(added);
    for (QAbstractAxis* axis : chart.axes()) added->attachAxis(axis);
  }
  band->setPen(Qt::NoPen);
  band->setBrush(faded(colour, 0.17));
  // A wide pen is as slow on a zigzag.
  const double width = points.size() < curve.points.size() && points.size() > 100 ? 1 : 1.8;
  line->setPen(QPen(colour, width, curve.outOfDate || curve.dashed ? Qt::DashLine : Qt::SolidLine));
  line->setPointsVisible(points.size() <= 20 && !curve.dashed);
  line->setMarkerSize(2.5);
}

QColor markColour() { return {0xe0, 0x21, 0x8a, 0xb0}; }

void addMarks(QChart& chart, const std::set<double>& marks, double xUnit, double y) {
  if (marks.empty()) return;
  QList<QPointF> points;
  for (const double x : marks) points.append({x / xUnit, y});
  auto* series = new QScatterSeries;
  series->replace(points);
  chart.addSeries(series);
  for (QAbstractAxis* axis : chart.axes()) series->attachAxis(axis);
  series->setMarkerShape(QScatterSeries::MarkerShapeTriangle);
  series->setMarkerSize(marks.size() > 20 ? 6 : 10);
  series->setPen(Qt::NoPen);
  series->setBrush(markColour());
}

}  // namespace

void LineChart::fill(QChart& chart, QSizeF size, const Theme& theme,
                     std::optional<Range> xRange) const {
  chart.removeAllSeries();
  for (QAbstractAxis* axis : chart.axes()) {
    chart.removeAxis(axis);
    delete axis;
  }
  chart.legend()->hide();
  chart.setBackgroundVisible(false);
  chart.setMargins({0, 4, 8, 0});
  chart.layout()->setContentsMargins(0, 0, 0, 0);

  std::vector<std::vector<Point>> drawn;
  std::optional<Range> xs;
  std::optional<Range> ys;
  for (const Curve& curve : curves) {
    const Points points = xRange ? within(curve.points, {xRange->low * xUnit, xRange->high * xUnit})
                                 : Points(curve.points);
    for (const Point& point :
         drawn.emplace_back(thinned(points, static_cast<size_t>(size.width() / 4) + 1))) {
      xs = including(xs, point.x / xUnit);
      ys = including(ys, point.y);
      // The interval of two seeds is so wide that it would flatten the curves, so it may run off.
      if (point.band && point.seeds != 2)
        ys = including(including(ys, point.band->low), point.band->high);
    }
  }
  if (!xs || !ys) return;

  const Range whole = logarithmicX ? Range{xs->low / 1.15, xs->high * 1.15} : padded(*xs, 0.02);
  QAbstractAxis* horizontal = makeAxis(xRange.value_or(whole), size.width() / 80, logarithmicX);
  Range shown = padded(*ys, 0.04);
  const double height = shown.high - shown.low;
  if (!marks.empty()) shown.low -= 0.06 * height;
  QAbstractAxis* vertical = makeAxis(shown, size.height() / 42, false);
  chart.addAxis(horizontal, Qt::AlignBottom);
  chart.addAxis(vertical, Qt::AlignLeft);
  style(*horizontal, xTitle, theme);
  style(*vertical, yTitle, theme);
  for (size_t i = 0; i < curves.size(); ++i) addCurve(chart, curves[i], drawn[i], xUnit);
  addMarks(chart, marks, xUnit, shown.low + 0.035 * height);
}

void LineChart::separateColours() {
  const auto isTaken = [&](const QColor& colour) {
    return std::ranges::count(curves, colour, &Curve::colour) > 0;
  };
  for (auto curve = curves.begin(); curve != curves.end(); ++curve) {
    if (std::ranges::find(curves, curve->colour, &Curve::colour) == curve) continue;
    int spare = 0;
    while (spare < std::ssize(curves) && isTaken(agentColour(spare))) ++spare;
    curve->colour = agentColour(spare);
  }
}

std::vector<LegendEntry> LineChart::legend() const {
  std::vector<LegendEntry> entries;
  for (const Curve& curve : curves) {
    const QPen pen(curve.colour, 2.5,
                   curve.outOfDate || curve.dashed ? Qt::DotLine : Qt::SolidLine);
    entries.push_back(
        {curve.outOfDate ? QString("%1 (%2)").arg(curve.name, outOfDateText()) : curve.name,
         [pen](QPainter& painter, QPointF at) {
           painter.setPen(pen);
           painter.drawLine(at - QPointF(7, 0), at + QPointF(7, 0));
         }});
  }
  if (!marks.empty()) {
    entries.push_back({markName, [](QPainter& painter, QPointF at) {
                         painter.setPen(Qt::NoPen);
                         painter.setBrush(markColour());
                         painter.drawPolygon(QPolygonF(
                             {at + QPointF(-5, 4), at + QPointF(5, 4), at + QPointF(0, -5)}));
                       }});
  }
  return entries;
}

void LineChart::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  const QRectF below = area.adjusted(0, drawLegend(&painter, area, legend(), theme), 0, 0);
  QGraphicsScene scene;
  auto* chart = new QChart;
  scene.addItem(chart);
  chart->resize(below.size());
  fill(*chart, below.size(), theme);
  chart->layout()->activate();
  scene.render(&painter, below, {QPointF(), below.size()});
}

Table LineChart::table() const {
  Table table = {
      {"curve", xColumn.toStdString(), "mean", "band_low", "band_high", "seeds", "out_of_date"}};
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) {
      table.rows.push_back({curve.name.toStdString(), point.x, point.y,
                            point.band ? Entry(point.band->low) : Entry(),
                            point.band ? Entry(point.band->high) : Entry(), point.seeds,
                            curve.outOfDate ? 1 : 0});
    }
  }
  for (const double x : marks)
    table.rows.push_back({markName.toStdString(), x, {}, {}, {}, {}, {}});
  return table;
}

QString LineChart::describeAt(double x) const {
  QStringList lines;
  for (const Curve& curve : curves) {
    const Points near = within(curve.points, {x * xUnit, x * xUnit});
    if (near.empty()) continue;
    const Point& point = *std::ranges::min_element(
        near, {}, [&](const Point& other) { return std::abs(other.x - x * xUnit); });
    lines << QObject::tr("%1: %2 at %3").arg(curve.name, scoreText(point.y), numberText(point.x));
  }
  return lines.join('\n');
}

}  // namespace ballast
