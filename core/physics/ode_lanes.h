#pragma once

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include <Eigen/Core>
#include <array>

#include "core/physics/mechanism.h"

// The ODE simulator steps several episodes at once. Each number in its equations is an Eigen array
// with one lane for each episode, and no lane ever reads another.
namespace ballast::ODE_VARIANT {

// Two vectors or more, so that one can work while the other waits for a result.
constexpr int kLanes = HWY_MAX_BYTES >= 64 ? 16 : 8;
using Lanes = Eigen::Array<double, kLanes, 1>;
using JointLanes = std::array<Lanes, kMaxJoints>;

struct Lanes2 {
  Lanes x;
  Lanes y;

  Lanes2 operator+(const Lanes2& other) const { return {x + other.x, y + other.y}; }
  Lanes2 operator-(const Lanes2& other) const { return {x - other.x, y - other.y}; }
  Lanes2 operator*(const Lanes& factor) const { return {x * factor, y * factor}; }
  Lanes dot(const Lanes2& other) const { return x * other.x + y * other.y; }
  Lanes cross(const Lanes2& other) const { return x * other.y - y * other.x; }
  /// A quarter turn anticlockwise.
  Lanes2 perpendicular() const { return {-y, x}; }
  /// `v` in a frame whose x axis is this unit vector.
  Lanes2 rotate(const Lanes2& v) const { return {x * v.x - y * v.y, y * v.x + x * v.y}; }
};

/// Neighbouring lanes that share a model. They are set as whole vectors, since a vector that is
/// read just after its lanes were written one by one would stall the processor.
struct LaneRun {
  int first = 0;
  int end = 0;

  void set(Lanes& lanes, double value) const {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<double, kLanes> doubles;
    for (size_t i = 0; i < kLanes; i += hn::Lanes(doubles)) {
      const auto index = hn::Iota(doubles, static_cast<double>(i));
      const auto inside = hn::And(index >= hn::Set(doubles, first), index < hn::Set(doubles, end));
      hn::StoreU(
          hn::IfThenElse(inside, hn::Set(doubles, value), hn::LoadU(doubles, lanes.data() + i)),
          doubles, lanes.data() + i);
    }
  }
  void set(Lanes2& lanes, Vec2 value) const {
    set(lanes.x, value.x);
    set(lanes.y, value.y);
  }
};

/// The unit vector at `angle`. Eigen 3.4 has no vector sine for doubles, so this is Highway's.
inline Lanes2 direction(const Lanes& angle) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<double, kLanes> doubles;
  Lanes2 result;
  for (size_t i = 0; i < kLanes; i += hn::Lanes(doubles)) {
    const auto part = hn::LoadU(doubles, angle.data() + i);
    hn::StoreU(hn::Cos(doubles, part), doubles, result.x.data() + i);
    hn::StoreU(hn::Sin(doubles, part), doubles, result.y.data() + i);
  }
  return result;
}

}  // namespace ballast::ODE_VARIANT
