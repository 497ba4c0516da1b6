#pragma once

#include "widgets/figures/heat_map.h"

namespace ballast {

/// Where the parts of a heat map go. Panels fill rows in whichever way makes the cells largest.
struct HeatMapLayout {
  HeatMapLayout(const HeatMap& map, const QRectF& area, const Theme& theme);

  QRectF cellRect(HeatMap::Place place) const;

  static constexpr double kHeading = 22;
  static constexpr double kTickRow = 17;
  static constexpr double kTitle = 18;

  std::vector<QRectF> plots;
  QRectF allPlots;
  QSizeF cell;
  double tickColumn = 0;
  QRectF colourBar;
  QRectF legendArea;
  std::vector<LegendEntry> legend;
};

// The marks on a map, which its legend repeats.
void drawNominalMark(QPainter& painter, const QRectF& cell);
void drawTrainedMark(QPainter& painter, const QRectF& range);
void drawBoundary(QPainter& painter, const QList<QLineF>& edges);
void drawDivergedMark(QPainter& painter, const QRectF& cell, bool everyEpisode);

}  // namespace ballast
