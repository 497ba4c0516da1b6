#pragma once

#include <QMatrix4x4>

#include "widgets/scene/stage.h"

namespace ballast {

struct Vertex {
  QVector3D position;
  QVector3D normal;
};

/// The triangles of a solid of radius 1. Cylinders and boxes run from y = 0 to y = 1.
std::vector<Vertex> unitMesh(Solid::Kind kind);
/// A square in the plane y = 0, from -1 to 1.
std::vector<Vertex> unitGround();

/// Takes the unit mesh to the solid's place and size.
QMatrix4x4 placementOf(const Solid& solid);

}  // namespace ballast
