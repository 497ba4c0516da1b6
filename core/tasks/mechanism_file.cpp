#include "core/tasks/mechanism_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/toml_fields.h"
#include "core/tasks/catalog.h"
#include "core/tasks/goals.h"

namespace ballast {
namespace {

constexpr int kFormat = 1;

SettingError inLink(const LinkPlan& link, const SettingError& error) {
  return {error.key(), fmt::format("in link \"{}\": {}", link.name, error.problem())};
}

void checkAlone(const LinkPlan& link) {
  const auto allowed = [](char c) { return c == '_' || std::isalnum(c, std::locale::classic()); };
  if (link.name.empty() || !std::ranges::all_of(link.name, allowed) || link.name == "world" ||
      link.name == "ground") {
    throw SettingError("name", "a name has only letters, digits and _, and is not world or ground");
  }
  const auto& limits = link.limits;
  if (!limits.empty() &&
      (limits.size() != 2 || limits[0] > 0 || limits[1] < 0 || limits[0] == limits[1])) {
    throw SettingError("limits", "must be [low, high], with the rest position 0 between them");
  }
  if (link.joint == Mount::Free && (link.parent != "world" || link.motor > 0 || !limits.empty() ||
                                    link.damping > 0 || link.friction > 0)) {
    throw SettingError("joint", "a free link has no parent, motor, limits, damping or friction");
  }
}

LinkPlan readLink(const toml::table& table) {
  LinkPlan link;
  const Fields linkFields = fields(link);
  readField(table, linkFields.front());
  try {
    readFields(table, linkFields);
    for (const char* key : {"name", "mass", "length"}) {
      if (!table.contains(key)) throw SettingError(key, "is missing");
    }
    checkAlone(link);
  } catch (const SettingError& error) {
    throw inLink(link, error);
  }
  return link;
}

/// The links with each after its parent. Throws if they do not form one tree.
std::vector<LinkPlan> inTreeOrder(const std::vector<LinkPlan>& links) {
  const auto fail = [&](const LinkPlan& link, const char* key, const std::string& problem) {
    throw inLink(link, {fmt::format("link[{}].{}", &link - links.data(), key), problem});
  };
  std::vector<std::string> names = {"world"};
  for (const LinkPlan& link : links) {
    if (std::ranges::count(names, link.name) > 0) fail(link, "name", "two links have this name");
    if (names.size() > kMaxLinks) {
      fail(link, "name", fmt::format("a mechanism has at most {} links", kMaxLinks));
    }
    names.push_back(link.name);
  }
  std::vector<LinkPlan> ordered;
  for (const LinkPlan& link : links) {
    std::vector<const LinkPlan*> chain = {&link};
    while (chain.back()->parent != "world") {
      const LinkPlan& child = *chain.back();
      const auto parent = std::ranges::find(links, child.parent, &LinkPlan::name);
      if (parent == links.end()) fail(child, "parent", unknownName("link", child.parent, names));
      if (std::ranges::count(chain, &*parent) > 0) {
        fail(child, "parent", "its parents form a cycle and never reach \"world\"");
      }
      chain.push_back(&*parent);
    }
    if (!ordered.empty() && chain.back()->name != ordered.front().name) {
      fail(*chain.back(), "parent", "only one link can hang on \"world\"; name this one's parent");
    }
    std::ranges::reverse(chain);
    for (const LinkPlan* ancestor : chain) {
      if (std::ranges::count(ordered, ancestor->name, &LinkPlan::name) == 0) {
        ordered.push_back(*ancestor);
      }
    }
  }
  return ordered;
}

void checkWhole(const BodyPlan& plan) {
  if (std::ranges::none_of(plan.links, [](const LinkPlan& link) { return link.motor > 0; })) {
    throw SettingError("link", "no link has a motor, so there is nothing to learn");
  }
  const bool needsMount = plan.goal == Goal::SwingUp || plan.goal == Goal::Reach;
  if (plan.goal == Goal::MoveForward && !plan.isFree()) {
    throw SettingError("goal", "moving forward needs a first link with joint = \"free\"");
  }
  if (plan.isFree() && (needsMount || plan.horizontal)) {
    throw SettingError("goal", "a free body can only balance or move forward, and not lie flat");
  }
  const LinkPlan& last = plan.links.back();
  if (needsMount && last.pivot == 1) {
    throw SettingError("goal", fmt::format("the tip, the end of link \"{}\", is on its own joint; "
                                           "give it a pivot below 1",
                                           last.name));
  }
}

}  // namespace

BodyPlan readMechanism(std::string_view text, const std::string& source) {
  const toml::table root = parseToml(text, source);
  try {
    checkFormat(root, kFormat);
    BodyPlan plan;
    readFields(root, fields(plan), {"format", "link"});
    if (!root.contains("goal")) {
      throw SettingError("goal", "is missing; use balance, swing-up, reach or move-forward");
    }
    readTables(root, "link",
               [&](const toml::table& link) { plan.links.push_back(readLink(link)); });
    if (plan.links.empty()) throw SettingError("link", "there is no [[link]]");
    plan.links = inTreeOrder(plan.links);
    checkWhole(plan);
    return plan;
  } catch (const SettingError& error) {
    throw located(error, root, source);
  }
}

std::unique_ptr<Rules> makeCustom(const TaskSettings& settings) {
  return std::make_unique<PlannedRules>(readMechanism(settings.mechanism, "the mechanism"));
}

}  // namespace ballast
