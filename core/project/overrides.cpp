#include "core/project/overrides.h"

#include <fmt/format.h>

#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/project/project.h"
#include "core/rollout/learner_settings.h"

namespace ballast {
namespace {

using Path = std::span<const std::string>;

void assign(toml::table& table, Path path, const toml::node& value) {
  std::vector<std::string> keys = {path.front()};
  if (path.front() == "*") {
    keys.clear();
    for (const auto& entry : table) keys.emplace_back(entry.first.str());
  }
  for (const std::string& key : keys) {
    if (path.size() == 1) {
      // A copy has no place in the file, which is how errors tell that it was overridden.
      table.insert_or_assign(key, value);
      continue;
    }
    toml::table* inner = table.emplace<toml::table>(key).first->second.as_table();
    if (inner == nullptr) throw InputError(fmt::format("{} has no settings inside it", key));
    assign(*inner, path.subspan(1), value);
  }
}

bool isTrained(const toml::table& item) {
  return !item.contains("baseline") && !item.contains("policy");
}

/// Assigns to the `[[list]]` item that `rest` starts by naming, or to all of them.
void assignToItems(toml::array& items, const std::string& list, std::string rest,
                   const toml::node& value) {
  std::string chosen;
  std::vector<std::string> names;
  for (const toml::node& item : items) {
    const std::string& name = names.emplace_back((*item.as_table())["name"].value_or(""));
    // Names may hold dots, so the longest that fits wins.
    if (rest.starts_with(name + ".") && name.size() > chosen.size()) chosen = name;
  }
  if (!chosen.empty() || rest.starts_with("*."))
    rest.erase(0, std::max<size_t>(chosen.size(), 1) + 1);
  const std::vector<std::string> path = split(rest, '.');
  std::vector<std::string> tables = {"uncertainty", "x", "y"};
  for (const Option& learner : options(Learner())) tables.push_back(learner.name);
  if (chosen.empty() && path.size() > 1 && std::ranges::count(tables, path.front()) == 0) {
    names.insert(names.end(), tables.begin(), tables.end());
    throw InputError(unknownName(list + " or table", path.front(), names));
  }
  for (size_t i = 0; i < items.size(); ++i) {
    toml::table& item = *items[i].as_table();
    if (chosen.empty() ? isTrained(item) : names[i] == chosen) assign(item, path, value);
  }
}

}  // namespace

void applyOverride(toml::table& root, const std::string& assignment) {
  const size_t equals = assignment.rfind('=', assignment.find_first_of("{\""));
  try {
    if (equals == std::string::npos) throw InputError("write it as key=value");
    const std::string key(trimmed(assignment.substr(0, equals)));
    const std::string text(trimmed(assignment.substr(equals + 1)));
    toml::table holder;
    try {
      holder = toml::parse("value = " + text);
    } catch (const toml::parse_error&) {
      holder.insert("value", text);  // so that the shell's user need not quote words twice
    }
    const toml::node& value = *holder.get("value");

    const std::vector<std::string> path = split(key, '.');
    toml::array* items = root[path.front()].as_array();
    if (items != nullptr && items->is_array_of_tables() && path.size() > 1) {
      assignToItems(*items, path.front(), key.substr(path.front().size() + 1), value);
    } else {
      assign(root, path, value);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot set {}: {}", assignment, error.what()));
  }
}

}  // namespace ballast
