#include <QImage>
#include <cmath>

#include "widgets/figures/heat_map_layout.h"

namespace ballast {
namespace {

/// Where `value` falls along the scale, in cells from its start. Beyond the ends it is clamped.
double positionOn(const HeatMap::Scale& scale, double value) {
  const std::vector<double>& points = scale.points;
  if (points.size() == 1) return 0.5;
  const auto above = std::clamp<ptrdiff_t>(std::ranges::upper_bound(points, value) - points.begin(),
                                           1, std::ssize(points) - 1);
  const double low = points[above - 1];
  const double high = points[above];
  const double share = low > 0 && value > 0 ? std::log(value / low) / std::log(high / low)
                                            : (value - low) / (high - low);
  return std::clamp(static_cast<double>(above) - 0.5 + share, 0.0,
                    static_cast<double>(points.size()));
}

QString cellText(double value, Range range) {
  const double largest = std::max(std::abs(range.low), std::abs(range.high));
  QString text = std::abs(value) >= 999.5
                     ? QString::number(value / 1000, 'f', std::abs(value) >= 9950 ? 0 : 1) + 'k'
                     : QString::number(value, 'f', largest >= 20 ? 0 : 1);
  return text == "-0" || text == "-0.0" ? text.mid(1) : text;
}

class Painting {
 public:
  Painting(const HeatMap& map, QPainter& painter, const QRectF& area, const Theme& theme)
      : map_(map),
        painter_(painter),
        theme_(theme),
        layout_(map, area, theme),
        range_(map.colourRange()) {}

  void paint() {
    for (int panel = 0; panel < std::ssize(map_.panels); ++panel) {
      paintCells(panel);
      if (map_.leastSuccess) paintBoundary(panel, *map_.leastSuccess);
      paintMarks(panel);
      paintValues(panel);
      if (map_.panels[panel].outOfDate)
        painter_.fillRect(layout_.plots[panel], faded(theme_.card, 0.6));
      paintHeading(panel);
      paintTicks(layout_.plots[panel]);
    }
    paintTitles();
    paintColourBar();
    drawLegend(&painter_, layout_.legendArea, layout_.legend, theme_);
  }

 private:
  QColor colourOf(double value) const {
    const double share = (value - range_.low) / (range_.high - range_.low);
    return map_.isDifference ? divergingColour(share) : sequentialColour(share);
  }

  template <class Visit>
  void forEachCell(int panel, Visit visit) const {
    for (int row = 0; row < map_.rows(); ++row) {
      for (int column = 0; column < map_.columns(); ++column) {
        const HeatMap::Place place = {panel, column, row};
        visit(place, map_.cell(place));
      }
    }
  }

  void paintCells(int panel) {
    // Without antialiasing, neighbours meet with no seam.
    painter_.setRenderHint(QPainter::Antialiasing, false);
    const bool roomy = std::min(layout_.cell.width(), layout_.cell.height()) > 8;
    forEachCell(panel, [&](HeatMap::Place place, const HeatMap::Cell& cell) {
      const QRectF box = layout_.cellRect(place);
      if (cell.value) return painter_.fillRect(box, colourOf(*cell.value));
      painter_.fillRect(roomy ? box.adjusted(1, 1, -1, -1) : box, theme_.grid);
    });
    painter_.setRenderHint(QPainter::Antialiasing);
    forEachCell(panel, [&](HeatMap::Place place, const HeatMap::Cell& cell) {
      if (cell.diverged == 0) return;
      drawDivergedMark(painter_, layout_.cellRect(place), cell.diverged == cell.episodes);
    });
  }

  void paintBoundary(int panel, double least) {
    QList<QLineF> edges;
    forEachCell(panel, [&](HeatMap::Place place, const HeatMap::Cell& cell) {
      const auto differs = [&](int column, int row) {
        if (!cell.success || column >= map_.columns() || row >= map_.rows()) return false;
        return (*cell.success < least) != (map_.cell({panel, column, row}).success < least);
      };
      const QRectF box = layout_.cellRect(place);
      if (differs(place.column + 1, place.row)) edges.append({box.topRight(), box.bottomRight()});
      if (differs(place.column, place.row + 1)) edges.append({box.topLeft(), box.topRight()});
    });
    drawBoundary(painter_, edges);
  }

  void paintValues(int panel) {
    int size = std::min(14, static_cast<int>(layout_.cell.height() * 0.56));
    const auto widest = [&] {
      return std::max(
          {textWidth(figureFont(size), cellText(range_.low, range_)),
           textWidth(figureFont(size), cellText(range_.high, range_)),
           textWidth(figureFont(size), cellText(std::max(range_.low, -888.0), range_))});
    };
    constexpr int kSmallestReadable = 8;
    while (size >= kSmallestReadable && widest() > layout_.cell.width() - (size > 9 ? 9 : 3))
      --size;
    if (size < kSmallestReadable) return;
    painter_.setFont(figureFont(size));
    forEachCell(panel, [&](HeatMap::Place place, const HeatMap::Cell& cell) {
      if (!cell.value || cell.diverged == cell.episodes) return;
      painter_.setPen(inkOn(colourOf(*cell.value)));
      painter_.drawText(layout_.cellRect(place), Qt::AlignCenter, cellText(*cell.value, range_));
    });
  }

  /// The cells nearest to a range of values, or to the nominal one, as a span from the scale's
  /// start. Whole cells, so that an outline never crosses a number.
  static Range cellsCovering(const HeatMap::Scale& scale, std::optional<Range> values) {
    const auto count = static_cast<double>(scale.points.size());
    if (!values && !scale.nominal) return {0, count};
    const Range range = values ? *values : Range{*scale.nominal, *scale.nominal};
    const auto cellOf = [&](double value) {
      return std::min(std::floor(positionOn(scale, value)), count - 1);
    };
    return {cellOf(range.low), cellOf(range.high) + 1};
  }

  QRectF boxOf(int panel, std::optional<Range> x, std::optional<Range> y) const {
    const QRectF& plot = layout_.plots[panel];
    const Range across = cellsCovering(map_.x, x);
    const Range up = cellsCovering(map_.y, y);
    return {QPointF(plot.left() + across.low * layout_.cell.width(),
                    plot.bottom() - up.high * layout_.cell.height()),
            QPointF(plot.left() + across.high * layout_.cell.width(),
                    plot.bottom() - up.low * layout_.cell.height())};
  }

  void paintMarks(int index) {
    const HeatMap::Panel& panel = map_.panels[index];
    if (panel.trainedX || panel.trainedY) {
      drawTrainedMark(painter_,
                      boxOf(index, panel.trainedX, panel.trainedY).adjusted(-1.5, -1.5, 1.5, 1.5));
    }
    if (!map_.x.nominal || (map_.hasY() && !map_.y.nominal)) return;
    const QRectF box = boxOf(index, {}, {});
    const double grow = std::max(-1.0, (9 - std::min(box.width(), box.height())) / 2);
    drawNominalMark(painter_, box.adjusted(-grow, -grow, grow, grow));
  }

  void paintHeading(int index) {
    const HeatMap::Panel& panel = map_.panels[index];
    const QRectF& plot = layout_.plots[index];
    QRectF line(plot.left(), plot.top() - HeatMapLayout::kHeading, plot.width(),
                HeatMapLayout::kHeading - 2);
    if (panel.colour.isValid()) {
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(panel.colour);
      painter_.drawEllipse(QPointF(line.left() + 4, line.center().y()), 4, 4);
      line.setLeft(line.left() + 13);
    }
    const QFont bold = figureFont(12, QFont::DemiBold);
    const QString note = panel.outOfDate ? outOfDateText() : panel.note;
    const double noteWidth = std::min(textWidth(figureFont(11), note), 0.6 * line.width());
    painter_.setFont(bold);
    painter_.setPen(theme_.text);
    drawLine(painter_, line.adjusted(0, 0, -noteWidth - 6, 0), Qt::AlignLeft, panel.name);
    painter_.setFont(figureFont(11));
    painter_.setPen(panel.outOfDate ? theme_.warning : theme_.muted);
    line.setLeft(line.right() - noteWidth);
    drawLine(painter_, line, Qt::AlignRight, note);
  }

  void paintTicks(const QRectF& plot) {
    painter_.setFont(figureFont(10));
    painter_.setPen(theme_.muted);
    double free = -1e9;  // labels that would touch the one before are left out
    for (int column = 0; column < map_.columns(); ++column) {
      const QString text = numberText(map_.x.points[column]);
      const double centre = plot.left() + (column + 0.5) * layout_.cell.width();
      const double width = textWidth(painter_.font(), text);
      if (centre - width / 2 < free) continue;
      free = centre + width / 2 + (layout_.cell.width() < 15 ? 14 : 2);
      drawLine(painter_, {centre - width / 2, plot.bottom(), width, HeatMapLayout::kTickRow},
               Qt::AlignHCenter, text);
    }
    const int every =
        static_cast<int>(std::ceil((layout_.cell.height() < 8 ? 24 : 11) / layout_.cell.height()));
    for (int row = 0; map_.hasY() && row < map_.rows(); row += every) {
      const double centre = plot.bottom() - (row + 0.5) * layout_.cell.height();
      drawLine(painter_, {plot.left() - layout_.tickColumn, centre - 8, layout_.tickColumn - 4, 16},
               Qt::AlignRight, numberText(map_.y.points[row]));
    }
  }

  void paintTitles() {
    const QRectF& all = layout_.allPlots;
    constexpr double kTitle = HeatMapLayout::kTitle;
    painter_.setFont(figureFont(11));
    painter_.setPen(theme_.text);
    drawLine(painter_,
             {all.left() - 40, all.bottom() + HeatMapLayout::kTickRow, all.width() + 80, kTitle},
             Qt::AlignHCenter, map_.x.title);
    drawUpright(
        painter_,
        {all.left() - layout_.tickColumn - kTitle, all.top() - 30, kTitle, all.height() + 60},
        map_.y.title);
  }

  void paintColourBar() {
    const auto hasValues = [](const HeatMap::Panel& panel) {
      return panel.cells.front().value.has_value();
    };
    if (std::ranges::none_of(map_.panels, hasValues)) return;
    drawColourBar(painter_, layout_.colourBar, range_,
                  map_.isDifference ? divergingColour : sequentialColour, map_.valueTitle, theme_);
  }

  const HeatMap& map_;
  QPainter& painter_;
  const Theme& theme_;
  HeatMapLayout layout_;
  Range range_;
};

}  // namespace

void HeatMap::paint(QPainter& painter, const QRectF& area, const Theme& theme) const {
  Painting(*this, painter, area, theme).paint();
}

}  // namespace ballast
