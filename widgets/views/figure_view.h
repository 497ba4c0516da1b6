#pragma once

#include <QWidget>

#include "widgets/figures/heat_map.h"

namespace ballast {

/// Shows a figure that paints itself, with details on hover.
class FigureView : public QWidget {
  Q_OBJECT

 public:
  FigureView();
  void setFigure(std::shared_ptr<const Figure> figure);
  /// Draws over the figure at each update, without painting that again.
  void setOverlay(std::function<void(QPainter&)> overlay) { overlay_ = std::move(overlay); }
  QRectF figureArea() const { return QRectF(rect()).adjusted(2, 0, -2, 0); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  std::shared_ptr<const Figure> figure_;
  std::function<void(QPainter&)> overlay_;
  QPixmap picture_;  // so that moving the mouse does not paint every cell again
};

/// A heat map whose cells can be chosen with the mouse, or with the arrow keys and Enter. The
/// wheel, or + and -, zoom.
class HeatMapView : public FigureView {
  Q_OBJECT

 public:
  struct Choice {
    int setup = 0;
    int sweep = 0;
    int cell = 0;
  };

  HeatMapView();
  void setMap(std::shared_ptr<const HeatMap> map, std::optional<Choice> playing);
  const HeatMap* map() const { return map_.get(); }

 Q_SIGNALS:
  void cellChosen(ballast::HeatMapView::Choice choice);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void choose(HeatMap::Place place);
  void zoom(HeatMap::Place about, double factor);
  void showWindow();

  std::shared_ptr<const HeatMap> whole_;
  QRect window_;                        // of its columns and rows
  std::shared_ptr<const HeatMap> map_;  // the part on show
  std::optional<Choice> chosen_;
  std::optional<HeatMap::Place> cursor_;
  std::optional<HeatMap::Place> playing_;
};

}  // namespace ballast
