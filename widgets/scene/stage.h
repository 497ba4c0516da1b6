#pragma once

#include <QColor>
#include <QVector3D>

#include "core/tasks/task.h"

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

  /// A point of the mechanism's plane, `depth` in front of it.
  QVector3D place(Vec2 point, double depth = 0) const;
};

/// One system at the moment that the picture shows.
struct Moment {
  const Mechanism* model = nullptr;
  std::vector<double> state;
};

/// A `share` of the way between two states, which makes long time steps look smooth.
Moment between(const Mechanism& model, std::span<const double> from, std::span<const double> to,
               double share);

/// What a frame shows.
struct Shot {
  struct Push {
    int link = 0;
    Vec2 strength;  ///< About 1 long for an ordinary one.
  };

  const Task* task = nullptr;
  const Mechanism* nominal = nullptr;
  Moment moment;
  std::optional<Moment> ghost = {};
  std::optional<Push> push = {};
};

Stage stageOf(const Shot& shot, const QColor& colour);

}  // namespace ballast
