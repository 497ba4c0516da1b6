#pragma once

#include <QWidget>

#include "widgets/scene/camera.h"

namespace ballast {

/// A stage through a camera that the user steers: in OpenGL, or flat where that is missing.
class SceneView : public QWidget {
 public:
  SceneView();

  void setStage(Stage stage);
  const Stage& stage() const { return stage_; }
  Camera& camera() { return camera_; }
  /// The widget that draws, and gets the mouse and the keys.
  QWidget* canvas() const { return canvas_; }

  /// Where a point of the mechanism's plane is on the canvas.
  QPointF toScreen(Vec2 point) const;

 private:
  Stage stage_;
  Camera camera_;
  QWidget* canvas_;
  bool flat_;
};

}  // namespace ballast
