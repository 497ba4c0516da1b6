#pragma once

#include "widgets/figures/figure.h"

namespace ballast {

/// One or more maps on the same axes and the same colour scale.
struct HeatMap final : Figure {
  struct Scale {
    QString title;
    std::vector<double> points = {0};  ///< Ascending. Each gets a cell of the same size.
    std::optional<double> nominal = {};
  };

  struct Cell {
    std::optional<double> value = {};  ///< Empty while it is unfinished.
    std::optional<double> deviation = {};
    int64_t episodes = 0;
    int64_t diverged = 0;
    int index = 0;                       ///< In the sweep, whose points may be in any order.
    std::optional<double> success = {};  ///< The share of its episodes that succeeded.
  };

  struct Panel {
    QString name;
    QString note = {};
    QColor colour = {};
    int setup = 0;
    int sweep = 0;
    bool outOfDate = false;
    std::vector<Cell> cells = {};  ///< Row by row, from the lowest y.
    std::optional<Range> trainedX = {};
    std::optional<Range> trainedY = {};
  };

  struct Place {
    int panel = 0;
    int column = 0;
    int row = 0;

    bool operator==(const Place&) const = default;
  };

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;
  QString describe(const QRectF& area, QPointF point) const override;
  QSizeF naturalSize() const override;

  int columns() const { return static_cast<int>(x.points.size()); }
  int rows() const { return static_cast<int>(y.points.size()); }
  bool hasY() const { return !y.title.isEmpty(); }
  const Cell& cell(Place place) const {
    return panels[place.panel].cells[place.row * columns() + place.column];
  }
  std::optional<Place> placeAt(const QRectF& area, QPointF point) const;
  QRectF cellRect(const QRectF& area, Place place) const;
  QString describe(Place place) const;
  /// From the lowest to the highest value of all panels; for differences, centred on zero.
  Range colourRange() const;
  /// The cells in `window`, on the colours of the whole.
  HeatMap cropped(const QRect& window) const;

  Scale x;
  Scale y;
  QString valueTitle;
  bool isDifference = false;
  std::optional<double> leastSuccess;  ///< If set, a line parts the cells below it from the others.
  std::optional<Range> fixedColours;
  std::vector<Panel> panels;
};

}  // namespace ballast
