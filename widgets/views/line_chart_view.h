#pragma once

#include <QChartView>
#include <QTimer>

#include "widgets/figures/line_chart.h"

namespace ballast {

/// Shows curves with their legend. The wheel zooms about the mouse, and a double click zooms out.
/// The arrow keys move along the curves in place of the mouse, and + and - zoom.
class LineChartView : public QChartView {
  Q_OBJECT

 public:
  LineChartView();
  void setFigure(std::shared_ptr<const LineChart> figure);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void drawForeground(QPainter* painter, const QRectF& exposed) override;

 private:
  void refill();
  void zoom(double x, bool closer);
  /// The horizontal axis's value at a position in the view, if anything is drawn.
  std::optional<double> valueAt(double x) const;

  std::shared_ptr<const LineChart> figure_;
  std::optional<Range> zoom_;
  double cursor_ = 0.5;  // the keyboard's, as a share of the width
  QTimer resized_;
};

}  // namespace ballast
