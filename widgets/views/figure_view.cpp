#include "widgets/views/figure_view.h"

#include <QMouseEvent>
#include <QToolTip>

#include "widgets/style/controls.h"

namespace ballast {

FigureView::FigureView() {
  setMouseTracking(true);
  setMinimumSize(200, 90);
}

void FigureView::setFigure(std::shared_ptr<const Figure> figure) {
  figure_ = std::move(figure);
  picture_ = {};
  setAccessibleName(figure_ ? figure_->title : QString());
  update();
}

void FigureView::paintEvent(QPaintEvent* /*event*/) {
  if (!figure_) return;
  const QSize pixels = size() * devicePixelRatio();
  if (picture_.size() != pixels) {
    picture_ = QPixmap(pixels);
    picture_.setDevicePixelRatio(devicePixelRatio());
    picture_.fill(Theme::current().card);
    QPainter painter(&picture_);
    painter.setRenderHint(QPainter::Antialiasing);
    figure_->paint(painter, figureArea(), Theme::current());
  }
  QPainter painter(this);
  painter.drawPixmap(0, 0, picture_);
  if (overlay_) overlay_(painter);
}

void FigureView::mouseMoveEvent(QMouseEvent* event) {
  const QString text = figure_ ? figure_->describe(figureArea(), event->position()) : QString();
  QToolTip::showText(event->globalPosition().toPoint(), asToolTip(text), this);
}

void FigureView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) picture_ = {};
  QWidget::changeEvent(event);
}

HeatMapView::HeatMapView() { setFocusPolicy(Qt::StrongFocus); }

void HeatMapView::setMap(std::shared_ptr<const HeatMap> map, std::optional<Choice> playing) {
  const bool sameGrid =
      map && whole_ && map->x.points == whole_->x.points && map->y.points == whole_->y.points;
  whole_ = std::move(map);
  chosen_ = playing;
  if (!sameGrid) window_ = whole_ ? QRect(0, 0, whole_->columns(), whole_->rows()) : QRect();
  showWindow();
}

void HeatMapView::zoom(HeatMap::Place about, double factor) {
  const auto along = [&](int first, int shown, int anchor, int all) {
    const double scaled = shown * factor;
    const int count =
        std::clamp(static_cast<int>(factor < 1 ? std::floor(scaled) : std::ceil(scaled)),
                   std::min(all, 3), all);
    return std::pair(
        std::clamp(first + anchor - (2 * anchor + 1) * count / (2 * shown), 0, all - count), count);
  };
  const auto [left, width] = along(window_.x(), window_.width(), about.column, whole_->columns());
  const auto [bottom, height] = along(window_.y(), window_.height(), about.row, whole_->rows());
  if (cursor_)
    cursor_ = {about.panel, window_.x() + about.column - left, window_.y() + about.row - bottom};
  window_ = {left, bottom, width, height};
  showWindow();
}

void HeatMapView::wheelEvent(QWheelEvent* event) {
  const auto place = map_ ? map_->placeAt(figureArea(), event->position()) : std::nullopt;
  if (place && event->angleDelta().y() != 0)
    zoom(*place, std::pow(0.75, event->angleDelta().y() / 120.0));
}

void HeatMapView::showWindow() {
  const bool zoomed = whole_ && window_.size() != QSize(whole_->columns(), whole_->rows());
  map_ = zoomed ? std::make_shared<HeatMap>(whole_->cropped(window_)) : whole_;
  const std::optional<Choice>& playing = chosen_;
  setFigure(map_);
  playing_.reset();
  if (!map_ || (cursor_ && (cursor_->panel >= std::ssize(map_->panels) ||
                            cursor_->column >= map_->columns() || cursor_->row >= map_->rows()))) {
    cursor_.reset();
  }
  for (int index = 0; map_ && playing && index < std::ssize(map_->panels); ++index) {
    const HeatMap::Panel& panel = map_->panels[index];
    if (panel.setup != playing->setup || panel.sweep != playing->sweep) continue;
    const auto cell = std::ranges::find(panel.cells, playing->cell, &HeatMap::Cell::index);
    const auto at = static_cast<int>(cell - panel.cells.begin());
    if (cell != panel.cells.end()) playing_ = {index, at % map_->columns(), at / map_->columns()};
  }
}

void HeatMapView::paintEvent(QPaintEvent* event) {
  FigureView::paintEvent(event);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto outline = [&](HeatMap::Place place, const QColor& colour, double width) {
    for (const QPen& pen : {QPen(Qt::white, width + 2), QPen(colour, width)}) {
      painter.setPen(pen);
      painter.drawRect(map_->cellRect(figureArea(), place));
    }
  };
  if (cursor_) outline(*cursor_, Theme::light().muted, 1);
  if (playing_) outline(*playing_, QColor(0xff5a1f), 2.5);
}

void HeatMapView::mouseMoveEvent(QMouseEvent* event) {
  FigureView::mouseMoveEvent(event);
  const auto place = map_ ? map_->placeAt(figureArea(), event->position()) : std::nullopt;
  setCursor(place ? Qt::PointingHandCursor : Qt::ArrowCursor);
  if (std::exchange(cursor_, place) != place) update();
}

void HeatMapView::leaveEvent(QEvent* /*event*/) {
  cursor_.reset();
  update();
}

void HeatMapView::mousePressEvent(QMouseEvent* event) {
  if (!map_ || event->button() != Qt::LeftButton) return;
  if (const auto place = map_->placeAt(figureArea(), event->position())) choose(*place);
}

void HeatMapView::keyPressEvent(QKeyEvent* event) {
  if (!map_) return FigureView::keyPressEvent(event);
  HeatMap::Place place = cursor_.value_or(playing_.value_or(HeatMap::Place{}));
  // Left and right run on from one panel to the next.
  int across = place.panel * map_->columns() + place.column;
  switch (event->key()) {
    case Qt::Key_Left: --across; break;
    case Qt::Key_Right: ++across; break;
    case Qt::Key_Up: ++place.row; break;
    case Qt::Key_Down: --place.row; break;
    case Qt::Key_Plus: return zoom(place, 0.75);
    case Qt::Key_Minus: return zoom(place, 1 / 0.75);
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space: return choose(place);
    default: return FigureView::keyPressEvent(event);
  }
  across = std::clamp(across, 0, static_cast<int>(map_->panels.size()) * map_->columns() - 1);
  place = {across / map_->columns(), across % map_->columns(),
           std::clamp(place.row, 0, map_->rows() - 1)};
  cursor_ = place;
  QToolTip::showText(mapToGlobal(map_->cellRect(figureArea(), place).bottomRight().toPoint()),
                     asToolTip(map_->describe(place)), this);
  update();
}

void HeatMapView::choose(HeatMap::Place place) {
  const HeatMap::Panel& panel = map_->panels[place.panel];
  Q_EMIT cellChosen({panel.setup, panel.sweep, map_->cell(place).index});
}

}  // namespace ballast
