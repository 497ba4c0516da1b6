#include "widgets/forms/density_view.h"

#include <QMouseEvent>
#include <QPainterPath>

#include "core/base/error.h"
#include "widgets/figures/figure.h"

namespace ballast {
namespace {

using Kind = Distribution::Kind;

/// A handle sets round numbers, as a person would type them.
double rounded(double value) { return QString::number(value, 'g', 2).toDouble(); }
double inHundredths(double value) { return std::round(value * 100) / 100; }

}  // namespace

DensityView::DensityView() {
  setFixedHeight(84);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
}

void DensityView::display(const Parameter& parameter, const Distribution& distribution,
                          std::vector<double> drawn, const QColor& colour) {
  parameter_ = parameter;
  distribution_ = distribution;
  drawn_ = std::move(drawn);
  colour_ = colour;
  setAccessibleName(tr("Density of %1").arg(QString::fromStdString(parameter.label)));
  // The axis holds still under a dragged handle.
  if (!dragged_) fitAxis();
  update();
}

void DensityView::fitAxis() {
  const Range bulk = including(density().bulk(), parameter_.nominal);
  logarithmic_ = density().isLogarithmic() && parameter_.nominal > 0;
  if (logarithmic_) {
    axis_ = {std::min(bulk.low / 2, parameter_.nominal / 4),
             std::max(bulk.high * 2, parameter_.nominal * 4)};
  } else {
    axis_ = {0, std::max({2 * parameter_.nominal, bulk.high * (distribution_.absolute ? 1.4 : 1),
                          1e-6})};
  }
}

QRectF DensityView::plot() const { return QRectF(rect()).adjusted(12, 16, -12, -24); }

double DensityView::xOf(double value) const {
  const double share = logarithmic_ ? std::log(value / axis_.low) / std::log(axis_.high / axis_.low)
                                    : (value - axis_.low) / (axis_.high - axis_.low);
  return plot().left() + plot().width() * std::clamp(share, 0.0, 1.0);
}

double DensityView::valueAt(double x) const {
  const double share = std::clamp((x - plot().left()) / plot().width(), 0.0, 1.0);
  return logarithmic_ ? axis_.low * std::pow(axis_.high / axis_.low, share)
                      : std::lerp(axis_.low, axis_.high, share);
}

/// At the ends, or one sigma each way.
double DensityView::handleValue(int side) const {
  if (!distribution_.hasSigma()) return side == 0 ? density().bulk().low : density().bulk().high;
  const double offset = side == 0 ? -distribution_.sigma : distribution_.sigma;
  return parameter_.nominal *
         (distribution_.kind == Kind::LogNormal ? std::exp(offset) : 1 + offset);
}

QPointF DensityView::handle(int side) const {
  return {xOf(handleValue(side)), plot().center().y()};
}

void DensityView::moveHandle(int side, double value) {
  constexpr double kWidestSpread = 0.95;  // short of zero mass or length
  Distribution moved = distribution_;
  const double outward = side == 0 ? -1 : 1;
  if (moved.hasEnds() && moved.absolute) {
    const double end = std::clamp(rounded(value), parameter_.valid.low, parameter_.valid.high);
    (side == 0 ? moved.low : moved.high) =
        side == 0 ? std::min(end, moved.high) : std::max(end, moved.low);
  } else {
    const double ratio = value / parameter_.nominal;
    const double width =
        inHundredths(outward * (moved.kind == Kind::LogNormal ? std::log(ratio) : ratio - 1));
    if (moved.hasEnds()) moved.spread = std::clamp(width, 0.0, kWidestSpread);
    if (moved.hasSigma()) moved.sigma = std::clamp(width, 0.0, 3.0);
  }
  try {
    Q_EMIT proposed(Density(moved, parameter_.nominal, parameter_.valid).distribution());
  } catch (const SettingError&) {
    // The handle stops at the edge of what the parameter allows.
  }
}

void DensityView::mousePressEvent(QMouseEvent* event) {
  if (!hasHandles() || event->button() != Qt::LeftButton) return;
  dragged_ = event->position().x() < (handle(0).x() + handle(1).x()) / 2 ? 0 : 1;
  Q_EMIT gestureStarted();
}

void DensityView::mouseMoveEvent(QMouseEvent* event) {
  setCursor(hasHandles() ? Qt::SizeHorCursor : Qt::ArrowCursor);
  if (dragged_) moveHandle(*dragged_, valueAt(event->position().x()));
}

void DensityView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  dragged_.reset();
  fitAxis();
  update();
}

void DensityView::keyPressEvent(QKeyEvent* event) {
  if (!hasHandles() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)) {
    return QWidget::keyPressEvent(event);
  }
  if (!event->isAutoRepeat()) Q_EMIT gestureStarted();
  const double step = 0.05 * (distribution_.absolute ? 2 * handleValue(1) : parameter_.nominal);
  moveHandle(1, handleValue(1) + (event->key() == Qt::Key_Right ? step : -step));
}

void DensityView::paintAxis(QPainter& painter) const {
  const Theme& theme = Theme::current();
  const QRectF area = plot();
  painter.setPen(hasFocus() ? theme.accent : theme.border);
  painter.drawLine(area.bottomLeft(), area.bottomRight());
  std::vector<double> ticks = ticksIn(axis_, 4.5);
  if (logarithmic_) {
    ticks.clear();
    const bool narrow = axis_.high < 100 * axis_.low;
    for (int decade = -5; decade <= 5; ++decade) {
      for (const double multiple : narrow ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
        if (axis_.contains(multiple * std::pow(10, decade)))
          ticks.push_back(multiple * std::pow(10, decade));
      }
    }
  }
  painter.setFont(figureFont(10));
  painter.setPen(theme.muted);
  for (const double tick : ticks) {
    drawLine(painter, {xOf(tick) - 25, area.bottom() + 9, 50, 14}, Qt::AlignHCenter,
             numberText(tick));
  }
  const double nominal = xOf(parameter_.nominal);
  const QString text =
      tr("nominal %1 %2")
          .arg(numberText(parameter_.nominal), QString::fromStdString(parameter_.unit));
  const double half = textWidth(painter.font(), text) / 2;
  drawLine(painter,
           {std::clamp(nominal - half, 0.0, std::max(0.0, width() - 2 * half)), 0, 2 * half, 14},
           Qt::AlignHCenter, text);
  painter.setPen(QPen(theme.muted, 1, Qt::DashLine));
  painter.drawLine(QPointF(nominal, area.top() - 2), QPointF(nominal, area.bottom()));
}

void DensityView::paintDensity(QPainter& painter) const {
  const QRectF area = plot();
  const Density shown = density();
  painter.setPen(QPen(colour_, 1.5));
  for (const double atom : shown.atoms()) {
    painter.setBrush(colour_);
    painter.drawLine(QPointF(xOf(atom), area.bottom()), QPointF(xOf(atom), area.top() + 6));
    painter.drawEllipse(QPointF(xOf(atom), area.top() + 6), 2.5, 2.5);
  }
  if (!shown.atoms().empty()) return;
  QPolygonF outline;
  double highest = 1e-300;
  for (int half = 0; half <= 2 * area.width(); ++half) {
    const double x = area.left() + half / 2.0;
    // On a logarithmic axis, equal areas must still be equal probabilities.
    outline << QPointF(x, shown.at(valueAt(x)) * (logarithmic_ ? valueAt(x) : 1));
    highest = std::max(highest, outline.back().y());
  }
  for (QPointF& point : outline)
    point.setY(area.bottom() - (area.height() - 4) * point.y() / highest);
  outline.removeIf([&](QPointF point) { return point.y() > area.bottom() - 0.1; });
  if (outline.isEmpty()) return;
  outline.prepend({outline.front().x(), area.bottom()});
  outline.append({outline.back().x(), area.bottom()});
  painter.drawPolyline(outline);
  painter.setPen(Qt::NoPen);
  painter.setBrush(faded(colour_, 0.22));
  painter.drawPolygon(outline);
}

void DensityView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  if (!isEnabled()) painter.setOpacity(0.45);
  paintAxis(painter);
  paintDensity(painter);
  painter.setPen(QPen(faded(Theme::current().text, drawn_.size() > 32 ? 0.3 : 0.7), 1));
  for (const double value : drawn_) {
    painter.drawLine(QPointF(xOf(value), plot().bottom() + 1),
                     QPointF(xOf(value), plot().bottom() + 7));
  }
  painter.setPen(QPen(colour_, 2));
  painter.setBrush(Theme::current().card);
  for (int side = 0; side < 2 && hasHandles(); ++side) {
    painter.drawRoundedRect(QRectF(handle(side) - QPointF(3.5, 9), QSizeF(7, 18)), 3.5, 3.5);
  }
}

}  // namespace ballast
