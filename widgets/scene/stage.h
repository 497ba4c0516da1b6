#pragma once

#include <QColor>
#include <QVector3D>

#include "widgets/scene/playback.h"

namespace ballast {

/// One shape of the picture, in metres: x to the right, y up, z towards the viewer.
struct Solid {
  enum class Kind { Ball, Cylinder, Box };

  Kind kind = Kind::Ball;
  QVector3D from;
  QVector3D to;  ///< A ball has only `from`.
  float radius = 0;
  QColor colour;
  bool castsShadow = true;
};

/// One frame of the scene. The OpenGL view and the flat one both draw it.
struct Stage {
  std::vector<Solid> solids;
  float groundLevel = 0;
  float gridSpacing = 1;
  bool fromAbove = false;
  /// What the camera should frame: a centre, and half the width and height around it.
  QVector3D focus;
  float halfWidth = 1;
  float halfHeight = 1;
};

Stage stageOf(const Playback& playback, const QColor& colour);

}  // namespace ballast
