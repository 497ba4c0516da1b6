#pragma once

#include "widgets/figures/figure.h"
#include "widgets/lab/lab_model.h"

namespace ballast {

/// How nature moves one action's probabilities; and for three outcomes, her set on the simplex.
struct NatureFigure final : Figure {
  struct Outcome {
    QString name;
    double value = 0;  ///< r + gamma V(s').
    double nominal = 0;
    double worst = 0;
  };

  NatureFigure(const Solved& solved, int state, int pair);

  void paint(QPainter& painter, const QRectF& area, const Theme& theme) const override;
  Table table() const override;
  QSizeF naturalSize() const override { return {640, 260}; }

  std::vector<Outcome> outcomes;
  std::vector<std::array<double, 3>> boundary;  ///< Of the set, if there are three outcomes.

 private:
  void paintBars(QPainter& painter, const QRectF& area, const Theme& theme) const;
  void paintSimplex(QPainter& painter, const QRectF& area, const Theme& theme) const;
};

}  // namespace ballast
