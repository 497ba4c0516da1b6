#include "widgets/scene/scene_view.h"

#include <QVBoxLayout>

#include "widgets/scene/scene_views.h"
#include "widgets/style/controls.h"

namespace ballast {

SceneView::SceneView() : canvas_(makeOpenGlView(stage_, camera_)), flat_(canvas_ == nullptr) {
  if (flat_) canvas_ = makeFlatView(stage_, camera_);
  canvas_->setMinimumSize(220, 100);
  canvas_->setFocusPolicy(Qt::StrongFocus);
  canvas_->setAccessibleName(QObject::tr("Scene"));
  canvas_->installEventFilter(&camera_);
  connect(&camera_, &Camera::moved, canvas_, qOverload<>(&QWidget::update));
  makeLayout<QVBoxLayout>(this, 0, 0)->addWidget(canvas_);
}

void SceneView::setStage(Stage stage) {
  stage_ = std::move(stage);
  canvas_->update();
}

QPointF SceneView::toScreen(Vec2 point) const {
  if (flat_) return camera_.flatTransform(stage_, size()).map(QPointF(point.x, point.y));
  const QVector3D seen = camera_.viewProjection(stage_, size()).map(stage_.place(point));
  return {(1.0 + seen.x()) * width() / 2, (1.0 - seen.y()) * height() / 2};
}

}  // namespace ballast
