#include "widgets/figures/heat_map.h"

#include <QObject>

#include "widgets/figures/heat_map_layout.h"

namespace ballast {

Table HeatMap::table() const {
  Table table = {{"map", x.title.toStdString(), hasY() ? y.title.toStdString() : "y",
                  isDifference ? "difference" : "mean", "sd", "episodes", "diverged", "success",
                  "out_of_date"}};
  for (const Panel& panel : panels) {
    for (size_t i = 0; i < panel.cells.size(); ++i) {
      const Cell& one = panel.cells[i];
      table.rows.push_back({panel.name.toStdString(), x.points[i % columns()],
                            hasY() ? Entry(y.points[i / columns()]) : Entry(), one.value,
                            one.deviation, one.episodes, one.diverged, one.success,
                            panel.outOfDate ? 1 : 0});
    }
  }
  return table;
}

QSizeF HeatMap::naturalSize() const {
  const auto count = static_cast<int>(panels.size());
  const int across = count == 4 ? 2 : std::min(count, 3);
  const int down = (count + across - 1) / across;
  return {count == 1 ? 560.0 : 110.0 + 305 * across,
          70.0 + (hasY() ? (count == 1 ? 400 : 280) : 110) * down};
}

std::optional<HeatMap::Place> HeatMap::placeAt(const QRectF& area, QPointF point) const {
  const HeatMapLayout layout(*this, area, Theme::current());
  for (int panel = 0; panel < std::ssize(panels); ++panel) {
    const QRectF& plot = layout.plots[panel];
    if (!plot.contains(point)) continue;
    const auto column = static_cast<int>((point.x() - plot.left()) / layout.cell.width());
    const auto row = static_cast<int>((plot.bottom() - point.y()) / layout.cell.height());
    return Place{panel, std::min(column, columns() - 1), std::min(row, rows() - 1)};
  }
  return std::nullopt;
}

QRectF HeatMap::cellRect(const QRectF& area, Place place) const {
  return HeatMapLayout(*this, area, Theme::current()).cellRect(place);
}

QString HeatMap::describe(const QRectF& area, QPointF point) const {
  const auto place = placeAt(area, point);
  return place ? describe(*place) : QString();
}

QString HeatMap::describe(Place place) const {
  const Panel& panel = panels[place.panel];
  const Cell& one = cell(place);
  QStringList lines = {panel.outOfDate ? panel.name + ", " + outOfDateText() : panel.name,
                       x.title + ": " + numberText(x.points[place.column])};
  if (hasY()) lines << y.title + ": " + numberText(y.points[place.row]);
  if (!one.value) {
    lines << QObject::tr("Not computed yet");
  } else if (one.diverged == one.episodes) {
    lines << QObject::tr("All %1 episodes diverged").arg(one.episodes);
  } else {
    lines << valueTitle + ": " + scoreText(*one.value);
    if (one.success) lines << QObject::tr("%1 % succeed").arg(qRound(100 * *one.success));
    if (one.deviation)
      lines << QObject::tr("Deviation between seeds: %1").arg(scoreText(*one.deviation));
    lines << (one.diverged == 0 ? QObject::tr("%1 episodes").arg(one.episodes)
                                : QObject::tr("%1 of %2 episodes diverged, and count as the floor")
                                      .arg(one.diverged)
                                      .arg(one.episodes));
  }
  return lines.join('\n');
}

HeatMap HeatMap::cropped(const QRect& window) const {
  HeatMap part = *this;
  part.fixedColours = colourRange();
  const auto crop = [](Scale& scale, int first, int count) {
    scale.points = {scale.points.begin() + first, scale.points.begin() + first + count};
    if (scale.nominal && !Range{scale.points.front(), scale.points.back()}.contains(*scale.nominal))
      scale.nominal.reset();
  };
  crop(part.x, window.x(), window.width());
  crop(part.y, window.y(), window.height());
  // A range that the window shows nothing of must not be pinned to its edge.
  const auto shows = [](const Scale& whole, const Scale& scale, std::optional<Range> trained) {
    if (!trained) return scale.nominal || !whole.nominal;
    return trained->low <= scale.points.back() && trained->high >= scale.points.front();
  };
  for (Panel& panel : part.panels) {
    auto kept = panel.cells.begin();
    for (int row = window.top(); row <= window.bottom(); ++row) {
      for (int column = window.left(); column <= window.right(); ++column)
        *kept++ = panel.cells[row * columns() + column];
    }
    panel.cells.erase(kept, panel.cells.end());
    if (!shows(x, part.x, panel.trainedX) || !shows(y, part.y, panel.trainedY))
      panel.trainedX = panel.trainedY = std::nullopt;
  }
  return part;
}

Range HeatMap::colourRange() const {
  if (fixedColours) return *fixedColours;
  std::optional<Range> range;
  for (const Panel& panel : panels) {
    for (const Cell& one : panel.cells) {
      if (!one.value || one.diverged == one.episodes) continue;
      range = including(range, *one.value);
      if (isDifference) range = including(range, -*one.value);
    }
  }
  return padded(range.value_or(Range{0, 1}), 0);
}

}  // namespace ballast
