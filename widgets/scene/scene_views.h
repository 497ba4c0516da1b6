#pragma once

#include <QWidget>

#include "widgets/scene/camera.h"

// Two widgets that draw a stage. Both keep the references, and draw what they hold at each update.
namespace ballast {

/// Whether OpenGL 3.3 can be had here.
bool hasOpenGl();
QWidget* makeOpenGlView(const Stage& stage, const Camera& camera);
/// A plain 2D drawing, for machines without OpenGL.
QWidget* makeFlatView(const Stage& stage, const Camera& camera);

}  // namespace ballast
