#include "core/physics/mechanism.h"

namespace ballast {

Link rod(std::string name, int parent, const Joint& joint, Vec2 from, Vec2 to, double radius,
         double mass) {
  return {.name = std::move(name),
          .parent = parent,
          .joint = joint,
          .from = from,
          .to = to,
          .radius = radius,
          .mass = mass,
          .inertia = mass * (to - from).dot(to - from) / 12};
}

bool Mechanism::canTurn(int link) const {
  for (; link >= 0; link = links[link].parent) {
    if (links[link].joint.isHinge()) return true;
  }
  return false;
}

}  // namespace ballast
