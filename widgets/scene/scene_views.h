#pragma once

#include <QWidget>

#include "widgets/scene/camera.h"

// Two widgets that draw a stage. Both keep the references, and draw what they hold at each update.
namespace ballast {

/// Null where OpenGL 3.3 cannot be had.
QWidget* makeOpenGlView(const Stage& stage, const Camera& camera);
/// A plain 2D drawing, for machines without OpenGL.
QWidget* makeFlatView(const Stage& stage, const Camera& camera);

}  // namespace ballast
