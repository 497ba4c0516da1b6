#pragma once

#include "widgets/debug/debugger.h"
#include "widgets/figures/plot.h"

namespace ballast {

/// Two state variables, the action, the reward and the value, in strips over one time axis.
class EpisodeFigure final : public Figure {
 public:
  /// The debugger must have a recording.
  explicit EpisodeFigure(const Debugger& debugger);

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  /// Every state variable, observation and action, not only those that are drawn.
  Table table() const override { return table_; }
  QString describe(const QRectF& area, QPointF point) const override;

  /// All strips together, with steps along x.
  Plot frame(const QRectF& area) const;

 private:
  using Curve = std::vector<double>;
  struct Strip {
    QString title;
    std::vector<Curve> curves = {};
    std::vector<Curve> ghosts = {};
    bool stepped = false;
  };

  void paintStrip(QPainter& painter, const Strip& strip, const Plot& plot,
                  const Theme& theme) const;
  std::vector<LegendEntry> legend() const;

  std::vector<Strip> strips_;
  std::vector<bool> saturated_;
  std::vector<int> interventions_;
  double timeStep_;
  int steps_;
  QColor colour_;
  QString ghostName_;
  Table table_;
};

}  // namespace ballast
