#include "widgets/views/line_chart_view.h"

#include <QToolTip>

#include "widgets/style/controls.h"

namespace ballast {

LineChartView::LineChartView() {
  setRenderHint(QPainter::Antialiasing);
  setFrameShape(QFrame::NoFrame);
  setMinimumSize(200, 110);
  setFocusPolicy(Qt::TabFocus);
  // A change of page resizes the view several times, and one refill after the last is enough.
  resized_.setSingleShot(true);
  resized_.setInterval(40);
  connect(&resized_, &QTimer::timeout, this, &LineChartView::refill);
}

void LineChartView::setFigure(std::shared_ptr<const LineChart> figure) {
  if (!figure || !figure_ || figure->xTitle != figure_->xTitle) zoom_.reset();
  figure_ = std::move(figure);
  refill();
}

void LineChartView::refill() {
  resized_.stop();
  if (!figure_) return;
  const Theme& theme = Theme::current();
  setBackgroundBrush(theme.card);
  setAccessibleName(figure_->title);
  figure_->fill(*chart(), size(), theme, zoom_);
  QMargins margins = chart()->margins();
  margins.setTop(margins.top() + qRound(drawLegend(nullptr, rect(), figure_->legend(), theme)));
  chart()->setMargins(margins);
  viewport()->update();
}

void LineChartView::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
  if (figure_) drawLegend(painter, rect(), figure_->legend(), Theme::current());
}

void LineChartView::resizeEvent(QResizeEvent* event) {
  QChartView::resizeEvent(event);
  resized_.start();
}

void LineChartView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::StyleChange) refill();
  QChartView::changeEvent(event);
}

std::optional<double> LineChartView::valueAt(double x) const {
  if (!figure_ || chart()->series().isEmpty()) return std::nullopt;
  const QRectF plot = chart()->plotArea();
  return chart()
      ->mapToValue({std::clamp(x, plot.left(), plot.right()), plot.top()}, chart()->series().back())
      .x();
}

void LineChartView::wheelEvent(QWheelEvent* event) {
  zoom(event->position().x(), event->angleDelta().y() > 0);
}

void LineChartView::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const bool moves = key == Qt::Key_Left || key == Qt::Key_Right;
  if (moves) cursor_ = std::clamp(cursor_ + (key == Qt::Key_Left ? -0.02 : 0.02), 0.0, 1.0);
  const QRectF plot = chart()->plotArea();
  const QPointF at(std::lerp(plot.left(), plot.right(), cursor_), plot.center().y());
  if (key == Qt::Key_Plus || key == Qt::Key_Minus) return zoom(at.x(), key == Qt::Key_Plus);
  const auto x = valueAt(at.x());
  if (!moves || !x) return QChartView::keyPressEvent(event);
  QToolTip::showText(mapToGlobal(at.toPoint()), asToolTip(figure_->describeAt(*x)), this);
}

void LineChartView::zoom(double x, bool closer) {
  const auto centre = valueAt(x);
  const auto low = valueAt(0);
  const auto high = valueAt(width());
  if (!centre || !low || !high) return;
  if (!closer) {
    zoom_.reset();
  } else if (*high - *low > 1e-6 * std::abs(*centre)) {
    zoom_ = Range{std::lerp(*centre, *low, 0.7), std::lerp(*centre, *high, 0.7)};
  }
  refill();
}

void LineChartView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  zoom_.reset();
  refill();
}

void LineChartView::mouseMoveEvent(QMouseEvent* event) {
  const auto x = valueAt(event->position().x());
  const bool inside = x && chart()->plotArea().contains(event->position());
  QToolTip::showText(event->globalPosition().toPoint(),
                     inside ? asToolTip(figure_->describeAt(*x)) : "", this);
}

}  // namespace ballast
