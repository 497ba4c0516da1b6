#pragma once

#include <QMatrix4x4>
#include <QObject>

#include "widgets/scene/stage.h"

namespace ballast {

/// Follows the stage's focus, and adds the user's own orbit, pan and zoom. Install it as a view's
/// event filter: dragging orbits, dragging with Shift or another button pans, the wheel zooms, and
/// a double click resets. The arrow keys, + and - do the same.
class Camera : public QObject {
  Q_OBJECT

 public:
  QMatrix4x4 viewProjection(const Stage& stage, QSize viewport) const;
  /// Straight on, without perspective: from metres to pixels, for the flat view.
  QTransform flatTransform(const Stage& stage, QSize viewport) const;
  void reset();
  void lookAs(const Camera& other);

 Q_SIGNALS:
  void moved();

 protected:
  bool eventFilter(QObject* view, QEvent* event) override;

 private:
  /// Half the height that the view shows at the focus.
  float visibleHalfHeight(const Stage& stage, QSize viewport) const;
  void orbit(QPointF degrees);
  void zoom(float notches);

  QPointF orbit_;  // in degrees, from the usual view
  QPointF pan_;    // in half heights of the view
  float zoom_ = 1;
  QPointF lastMouse_;
};

}  // namespace ballast
