#include "widgets/scene/camera.h"

#include <QMouseEvent>
#include <QWidget>
#include <QtMath>

namespace ballast {

float Camera::visibleHalfHeight(const Stage& stage, QSize viewport) const {
  const float shape =
      static_cast<float>(viewport.height()) / static_cast<float>(std::max(viewport.width(), 1));
  return std::max(stage.halfHeight, stage.halfWidth * shape) / zoom_;
}

QMatrix4x4 Camera::viewProjection(const Stage& stage, QSize viewport) const {
  constexpr float kFieldOfView = 24;
  const float half = visibleHalfHeight(stage, viewport);
  const float distance = half / std::tan(qDegreesToRadians(kFieldOfView / 2));
  QMatrix4x4 matrix;
  matrix.perspective(
      kFieldOfView,
      static_cast<float>(viewport.width()) / static_cast<float>(std::max(viewport.height(), 1)),
      distance / 10, distance * 12);
  matrix.translate(static_cast<float>(pan_.x()) * half, static_cast<float>(-pan_.y()) * half,
                   -distance);
  const double pitch = std::clamp((stage.fromAbove ? 58 : 9) + orbit_.y(), 1.0, 89.0);
  matrix.rotate(static_cast<float>(pitch), 1, 0, 0);
  matrix.rotate(static_cast<float>((stage.fromAbove ? 0 : -12) + orbit_.x()), 0, 1, 0);
  matrix.translate(-stage.focus);
  return matrix;
}

QTransform Camera::flatTransform(const Stage& stage, QSize viewport) const {
  const double half = viewport.height() / 2.0;
  const double scale = half / visibleHalfHeight(stage, viewport);
  return QTransform()
      .translate(viewport.width() / 2.0 + pan_.x() * half, half + pan_.y() * half)
      .scale(scale, -scale)
      .translate(-stage.focus.x(), -stage.focus.y());
}

void Camera::reset() {
  orbit_ = pan_ = {};
  zoom_ = 1;
  Q_EMIT moved();
}

void Camera::lookAs(const Camera& other) {
  orbit_ = other.orbit_;
  pan_ = other.pan_;
  zoom_ = other.zoom_;
}

void Camera::orbit(QPointF degrees) {
  orbit_ += degrees;
  orbit_.setY(std::clamp(orbit_.y(), -60.0, 80.0));
}

void Camera::zoom(float notches) {
  zoom_ = std::clamp(zoom_ * std::pow(1.15F, notches), 0.05F, 200.0F);
}

bool Camera::eventFilter(QObject* view, QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
      lastMouse_ = static_cast<QMouseEvent*>(event)->position();
      return false;
    case QEvent::MouseButtonDblClick: reset(); return true;
    case QEvent::Wheel:
      zoom(static_cast<float>(static_cast<QWheelEvent*>(event)->angleDelta().y()) / 120);
      break;
    case QEvent::MouseMove: {
      const auto* mouse = static_cast<QMouseEvent*>(event);
      if (mouse->buttons() == Qt::NoButton) return false;
      const QPointF moved = mouse->position() - std::exchange(lastMouse_, mouse->position());
      if (mouse->buttons() == Qt::LeftButton && mouse->modifiers() == Qt::NoModifier) {
        orbit(moved * 0.4);
      } else {
        pan_ += moved * 2.0 / static_cast<QWidget*>(view)->height();
      }
      break;
    }
    case QEvent::KeyPress:
      switch (static_cast<QKeyEvent*>(event)->key()) {
        case Qt::Key_Left: orbit({-8, 0}); break;
        case Qt::Key_Right: orbit({8, 0}); break;
        case Qt::Key_Up: orbit({0, 5}); break;
        case Qt::Key_Down: orbit({0, -5}); break;
        case Qt::Key_Plus: zoom(1); break;
        case Qt::Key_Minus: zoom(-1); break;
        default: return false;
      }
      break;
    default: return false;
  }
  Q_EMIT moved();
  return true;
}

}  // namespace ballast
