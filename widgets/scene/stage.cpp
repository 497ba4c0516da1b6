#include "widgets/scene/stage.h"

#include "core/physics/kinematics.h"
#include "widgets/figures/figure.h"

namespace ballast {
namespace {

using Kind = Solid::Kind;

/// The height of a free body, or the reach of a mounted one.
double sizeOf(const Mechanism& model) {
  if (!model.groundFriction) return std::max(reachOf(model), 1e-3);
  const std::vector<double> rest(model.jointCount());
  const Poses poses = posesOf(model, rest);
  double top = 0;
  for (int i = 0; i < model.jointCount(); ++i) {
    const Link& link = model.links[i];
    top = std::max({top, poses[i].toWorld(link.from).y, poses[i].toWorld(link.to).y});
  }
  return top - groundClearance(model, rest);
}

class StageBuilder {
 public:
  StageBuilder(const Shot& shot, const QColor& colour)
      : shot_(shot),
        moment_(shot.moment),
        model_(*moment_.model),
        scenery_(shot.task->rules().scenery(model_, moment_.state)),
        theme_(Theme::current()),
        colour_(colour) {}

  Stage build() {
    frame();
    addMount();
    addGuides();
    addMechanism(moment_, false);
    if (shot_.ghost) addMechanism(*shot_.ghost, true);
    if (shot_.push) addArrow(*shot_.push);
    return std::move(stage_);
  }

 private:
  QVector3D place(Vec2 point, double depth = 0) const { return stage_.place(point, depth); }

  void add(Kind kind, QVector3D from, QVector3D to, double radius, const QColor& colour,
           bool shadow = true) {
    stage_.solids.push_back({kind, from, to, static_cast<float>(radius), colour, shadow});
  }

  /// The camera keeps the nominal system's scale while the actual one fits, so that a doubled
  /// length is twice as long on screen.
  void frame() {
    const double nominal = sizeOf(*shot_.nominal);
    const double actual = sizeOf(model_);
    const bool onTrack = scenery_.trackLimit.has_value();
    const double roomFor = onTrack ? 2.1 : 1.25;
    size_ = actual < 0.3 * nominal && !onTrack ? actual * 2
                                               : std::max(actual * 1.06, nominal * roomFor);
    thinnest_ = 0.006 * size_;
    const auto half = static_cast<float>(size_);
    stage_.fromAbove = model_.horizontal;
    stage_.halfWidth = stage_.halfHeight = half;
    if (model_.horizontal) {
      stage_.groundLevel = -0.08F * half;
      stage_.halfHeight = 0.9F * half;
    } else if (model_.groundFriction) {
      stage_.focus = {static_cast<float>(moment_.state[0]), 0.5F * half, 0};
      stage_.halfHeight = 0.66F * half;
    } else if (onTrack && !scenery_.goalHeight) {
      stage_.groundLevel = -0.35F;
      stage_.focus = {0, 0.5F * half - 0.3F, 0};
      stage_.halfHeight = 0.58F * half + 0.25F;
    } else {
      stage_.groundLevel = -half;
      stage_.halfHeight = 1.08F * half;
    }
    if (onTrack) stage_.halfWidth = static_cast<float>(*scenery_.trackLimit) + 0.55F;
    stage_.gridSpacing = static_cast<float>(tickStep({0, size_}, 5));
  }

  void addMount() {
    if (model_.groundFriction) return;
    const QColor steel = theme_.dark ? QColor(0x76828f) : QColor(0x9aa6b4);
    const double thickness = std::max(0.012 * size_, thinnest_);
    const auto addPost = [&](QVector3D top) {
      add(Kind::Cylinder, {top.x(), stage_.groundLevel, top.z()}, top, thickness * 1.3, steel);
      add(Kind::Ball, top, top, thickness * 1.3, steel);
    };
    if (scenery_.trackLimit) {
      const Vec2 end =
          model_.links[0].joint.axis * (*scenery_.trackLimit + model_.links[0].length() / 2);
      add(Kind::Cylinder, place(end * -1), place(end), std::min(thickness, 0.05), steel);
      for (const double side : {-1, 1}) addPost(place(end * side));
      return;
    }
    const QVector3D behind = model_.horizontal ? QVector3D() : place({}, -0.16 * size_);
    addPost(behind);
    if (!model_.horizontal) add(Kind::Cylinder, behind, {}, thickness, steel);
  }

  void addGuides() {
    const QColor green(0x2fae66);
    if (scenery_.goalHeight) {
      const double y = *scenery_.goalHeight;
      for (int dash = -8; dash < 8; ++dash) {
        const double x = (dash + 0.2) * size_ / 8;
        add(Kind::Cylinder, place({x, y}), place({x + 0.075 * size_, y}), thinnest_ * 1.3, green,
            false);
      }
    }
    if (scenery_.target) {
      const QVector3D target = place(*scenery_.target);
      add(Kind::Ball, target, target, 0.05 * sizeOf(model_), faded(green, 0.7));
    }
    if (scenery_.tiltLimit) {
      const Vec2 pivot = posesOf(model_, moment_.state)[1].origin;
      for (const double angle : {-*scenery_.tiltLimit, *scenery_.tiltLimit}) {
        const Vec2 end = pivot + Vec2{std::sin(angle), std::cos(angle)} * reachOf(model_);
        add(Kind::Cylinder, place(pivot), place(end), thinnest_ / 2, faded(theme_.error, 0.45),
            false);
      }
    }
  }

  /// Branches of a free body, such as two legs, stand apart in depth so that both can be seen.
  std::array<double, kMaxJoints> depthsOf(const Mechanism& model) const {
    std::array<double, kMaxJoints> depths{};
    for (int i = 1; i < model.jointCount(); ++i) {
      const int parent = model.links[i].parent;
      const auto siblings = std::ranges::count(model.links, parent, &Link::parent);
      const auto before =
          std::ranges::count(std::span(model.links).first(i), parent, &Link::parent);
      depths[i] = depths[parent] +
                  1.3 * model.links[i].radius * static_cast<double>(siblings - 1 - 2 * before);
    }
    return depths;
  }

  void addMechanism(const Moment& moment, bool isGhost) {
    const Mechanism& model = *moment.model;
    const Poses poses = posesOf(model, moment.state);
    const auto depths = depthsOf(model);
    const QColor dark = theme_.dark ? QColor(0xaab6c4) : QColor(0x3d4857);
    const auto tint = [&](const QColor& colour) {
      return isGhost ? faded(theme_.muted, 0.3) : colour;
    };
    for (int i = 0; i < model.jointCount(); ++i) {
      const Link& link = model.links[i];
      if (link.shape == Shape::None) continue;
      const Link& nominal = shot_.nominal->links[i];
      const double depth = depths[i] - (isGhost && !model.horizontal ? 0.15 * sizeOf(model) : 0);
      const QVector3D from = place(poses[i].toWorld(link.from), depth);
      const QVector3D to = place(poses[i].toWorld(link.to), depth);
      const double radius = std::max(link.radius, thinnest_);
      // Mass is seen as volume: of a box itself, or of a ball at a rod's centre.
      const double bulk = std::cbrt(link.mass / nominal.mass);
      if (link.shape == Shape::Box) {
        add(Kind::Box, from, to, radius * std::min(bulk, 3.0), tint(dark), !isGhost);
        continue;
      }
      const QColor colour = tint(depths[i] < 0 ? colour_.lighter(135) : colour_);
      add(Kind::Cylinder, from, to, radius, colour, !isGhost);
      if (isGhost) continue;
      for (const QVector3D end : {from, to}) add(Kind::Ball, end, end, radius, colour);
      const double ball = (model.groundFriction ? 1.25 : 1.7) * radius * bulk;
      add(Kind::Ball, (from + to) / 2, {}, std::min(ball, 0.3 * size_), colour.darker(135));
      if (!link.joint.floating)
        add(Kind::Ball, place(poses[i].origin, depth), {}, 1.25 * radius, dark);
      if (model.groundFriction) addContacts(link, from, to);
    }
  }

  void addArrow(const Shot::Push& push) {
    const Vec2 from =
        posesOf(model_, moment_.state)[push.link].toWorld(model_.links[push.link].centre());
    const Vec2 along = push.strength * (0.4 * size_);
    if (along.length() == 0) return;
    const Vec2 back = along * (-0.07 * size_ / along.length());
    const Vec2 tip = from + along;
    for (const Vec2 end : {from, tip + back + Vec2{-back.y, back.x} * 0.6,
                           tip + back + Vec2{back.y, -back.x} * 0.6}) {
      add(Kind::Cylinder, place(end), place(tip), 1.6 * thinnest_, QColor(0xe0218a), false);
    }
  }

  void addContacts(const Link& link, QVector3D from, QVector3D to) {
    for (QVector3D end : {from, to}) {
      if (end.y() > 1.1 * link.radius) continue;
      end.setY(0);
      add(Kind::Cylinder, end, end + place({0, thinnest_ / 2}), 1.9 * link.radius, QColor(0xff5a1f),
          false);
    }
  }

  const Shot& shot_;
  const Moment& moment_;
  const Mechanism& model_;
  Scenery scenery_;
  const Theme& theme_;
  QColor colour_;
  Stage stage_;
  double size_ = 1;
  double thinnest_ = 0;  // anything thinner would fall between the pixels
};

}  // namespace

QVector3D Stage::place(Vec2 point, double depth) const {
  const QVector3D upright(static_cast<float>(point.x), static_cast<float>(point.y),
                          static_cast<float>(depth));
  return fromAbove ? QVector3D(upright.x(), upright.z(), -upright.y()) : upright;
}

Moment between(const Mechanism& model, std::span<const double> from, std::span<const double> to,
               double share) {
  Moment moment = {&model, {from.begin(), from.end()}};
  for (int i = 0; i < model.jointCount(); ++i) {
    const double change = to[i] - from[i];
    moment.state[i] += share * (model.links[i].joint.wraps ? wrapAngle(change) : change);
  }
  return moment;
}

Stage stageOf(const Shot& shot, const QColor& colour) { return StageBuilder(shot, colour).build(); }

}  // namespace ballast
