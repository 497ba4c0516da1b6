#include <QPainter>

#include "widgets/scene/scene_views.h"
#include "widgets/style/theme.h"

namespace ballast {
namespace {

class FlatView final : public QWidget {
 public:
  FlatView(const Stage& stage, const Camera& camera) : stage_(stage), camera_(camera) {}

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Theme& theme = Theme::current();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(rect(), theme.sky);
    painter.setTransform(camera_.flatTransform(stage_, size()));
    QRectF ground = painter.transform().inverted().mapRect(QRectF(rect()));
    if (!stage_.fromAbove) ground.setBottom(stage_.groundLevel);
    painter.fillRect(ground, theme.ground);
    painter.setPen(QPen(theme.sky, 0));
    const double spacing = stage_.gridSpacing;
    for (auto i = std::lround(ground.left() / spacing);
         static_cast<double>(i) * spacing < ground.right(); ++i) {
      const double x = static_cast<double>(i) * spacing;
      painter.drawLine(QPointF(x, ground.top()), QPointF(x, ground.bottom()));
    }

    for (const Solid& solid : stage_.solids) {
      if (solid.kind == Solid::Kind::Ball) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(solid.colour);
        painter.drawEllipse(flat(solid.from), solid.radius, solid.radius);
      } else {
        painter.setPen(QPen(solid.colour, 2 * solid.radius, Qt::SolidLine, Qt::FlatCap));
        painter.drawLine(flat(solid.from), flat(solid.to));
      }
    }
  }

 private:
  QPointF flat(QVector3D point) const {
    return {point.x(), stage_.fromAbove ? -point.z() : point.y()};
  }

  const Stage& stage_;
  const Camera& camera_;
};

}  // namespace

QWidget* makeFlatView(const Stage& stage, const Camera& camera) {
  return new FlatView(stage, camera);
}

}  // namespace ballast
