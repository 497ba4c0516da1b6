#pragma once

#include <QWidget>

#include "core/robust/distribution.h"
#include "core/tasks/rules.h"

namespace ballast {

/// A parameter's density, with the models drawn from it and two handles that set its width.
/// The arrow keys narrow and widen it too. It only proposes distributions that are valid.
class DensityView : public QWidget {
  Q_OBJECT

 public:
  DensityView();
  void display(const Parameter& parameter, const Distribution& distribution,
               std::vector<double> drawn, const QColor& colour);
  /// Where the lower (0) or upper (1) handle is.
  QPointF handle(int side) const;

 Q_SIGNALS:
  void gestureStarted();
  void proposed(const ballast::Distribution& distribution);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  Density density() const { return {distribution_, parameter_.nominal, parameter_.valid}; }
  QRectF plot() const;
  double xOf(double value) const;
  double valueAt(double x) const;
  bool hasHandles() const { return distribution_.kind != Distribution::Kind::Values; }
  double handleValue(int side) const;
  void moveHandle(int side, double value);
  void fitAxis();
  void paintAxis(QPainter& painter) const;
  void paintDensity(QPainter& painter) const;

  Parameter parameter_;
  Distribution distribution_;
  std::vector<double> drawn_;
  QColor colour_;
  Range axis_ = {0, 1};
  bool logarithmic_ = false;
  std::optional<int> dragged_;
};

}  // namespace ballast
