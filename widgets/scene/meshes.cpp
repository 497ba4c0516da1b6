#include "widgets/scene/meshes.h"

#include <QQuaternion>
#include <numbers>

namespace ballast {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr int kAround = 18;

/// The corners go anticlockwise, seen from outside.
void addQuad(std::vector<Vertex>& mesh, const Vertex& a, const Vertex& b, const Vertex& c,
             const Vertex& d) {
  mesh.insert(mesh.end(), {a, b, c, a, c, d});
}

QVector3D outward(float turns) { return {std::sin(2 * kPi * turns), 0, std::cos(2 * kPi * turns)}; }

std::vector<Vertex> ball() {
  constexpr int kRings = 9;
  const auto at = [](int ring, int slice) {
    const float latitude = kPi * (static_cast<float>(ring) / kRings - 0.5F);
    const QVector3D point = outward(static_cast<float>(slice) / kAround) * std::cos(latitude) +
                            QVector3D(0, std::sin(latitude), 0);
    return Vertex{point, point};
  };
  std::vector<Vertex> mesh;
  for (int ring = 0; ring < kRings; ++ring) {
    for (int slice = 0; slice < kAround; ++slice) {
      addQuad(mesh, at(ring, slice), at(ring, slice + 1), at(ring + 1, slice + 1),
              at(ring + 1, slice));
    }
  }
  return mesh;
}

/// A closed prism. Many smooth sides make a cylinder, and four flat ones a box.
std::vector<Vertex> prism(int sides, bool smooth) {
  const QVector3D up(0, 1, 0);
  const float step = 1 / static_cast<float>(sides);
  const float corner = smooth ? 1 : 1 / std::cos(kPi * step);
  std::vector<Vertex> mesh;
  for (int side = 0; side < sides; ++side) {
    const float middle = static_cast<float>(side) * step;
    const QVector3D left = outward(middle - step / 2) * corner;
    const QVector3D right = outward(middle + step / 2) * corner;
    const QVector3D leftNormal = smooth ? left : outward(middle);
    const QVector3D rightNormal = smooth ? right : outward(middle);
    addQuad(mesh, {left, leftNormal}, {right, rightNormal}, {right + up, rightNormal},
            {left + up, leftNormal});
    mesh.insert(mesh.end(), {{up, up}, {left + up, up}, {right + up, up}});
    mesh.insert(mesh.end(), {{{}, -up}, {right, -up}, {left, -up}});
  }
  return mesh;
}

}  // namespace

std::vector<Vertex> unitMesh(Solid::Kind kind) {
  if (kind == Solid::Kind::Ball) return ball();
  return kind == Solid::Kind::Cylinder ? prism(kAround, true) : prism(4, false);
}

std::vector<Vertex> unitGround() {
  const QVector3D up(0, 1, 0);
  std::vector<Vertex> mesh;
  addQuad(mesh, {{-1, 0, 1}, up}, {{1, 0, 1}, up}, {{1, 0, -1}, up}, {{-1, 0, -1}, up});
  return mesh;
}

QMatrix4x4 placementOf(const Solid& solid) {
  QMatrix4x4 matrix;
  matrix.translate(solid.from);
  if (solid.kind == Solid::Kind::Ball) {
    matrix.scale(solid.radius);
    return matrix;
  }
  const QVector3D along = solid.to - solid.from;
  matrix.rotate(QQuaternion::rotationTo({0, 1, 0}, along / along.length()));
  matrix.scale(solid.radius, along.length(), solid.radius);
  return matrix;
}

}  // namespace ballast
