#include "core/project/study.h"

#include <fmt/format.h>

#include "core/base/toml_fields.h"
#include "core/project/project_file.h"

namespace ballast {
namespace {

constexpr size_t kMostVariants = 2000;
constexpr size_t kMostSweeps = 1'000'000;

void addOverride(const std::string& key, const toml::node& value, Level& level) {
  const bool inside =
      key.starts_with("agent.") || key.starts_with("sweep.") || key.starts_with("task.");
  if (!inside && key != "task") {
    throw SettingError(
        "", fmt::format("\"{}\" cannot vary; a key starts with task, agent or sweep", key));
  }
  level.overrides.push_back(key + "=" + tomlText(value));
}

/// One override for each setting at the ends of nested tables.
void addEach(const std::string& prefix, const toml::table& table, Level& level) {
  for (const auto& [name, value] : table) {
    const std::string key = prefix + std::string(name.str());
    // A distribution or an axis is replaced whole: half of the old one would not fit the new.
    const toml::table* inner = value.as_table();
    if (inner != nullptr && !inner->contains("kind") && !inner->contains("over")) {
      addEach(key + ".", *inner, level);
    } else {
      addOverride(key, value, level);
    }
  }
}

Level levelOf(const Vary& vary, toml::node& value) {
  Level level = {.number = value.is_number() ? value.value<double>() : std::nullopt};
  toml::table* table = value.as_table();
  if (table != nullptr) {
    readField(*table, {"label", "", &level.label});
    table->erase("label");
  }
  if (level.label.empty()) {
    level.label = value.is_string() ? value.as_string()->get() : vary.name + " " + tomlText(value);
  }
  if (!vary.over.empty()) {
    underKey("over", [&] { addOverride(vary.over, value, level); });
  } else if (table != nullptr) {
    underKey("values", [&] { addEach("", *table, level); });
  } else {
    throw SettingError("over", "is missing; without it, each value must be a table of settings");
  }
  return level;
}

bool sameNames(const Project& a, const Project& b) {
  return std::ranges::equal(a.agents, b.agents, {}, &Agent::name, &Agent::name) &&
         std::ranges::equal(a.sweeps, b.sweeps, {}, &Sweep::name, &Sweep::name);
}

}  // namespace

std::vector<Level> levelsOf(const Vary& vary) {
  toml::table holder;
  try {
    holder = toml::parse("values = " + vary.values);
  } catch (const toml::parse_error& error) {
    throw SettingError("values", std::string(error.description()));
  }
  toml::array* values = holder["values"].as_array();
  if (values == nullptr || values->empty() || holder.size() > 1) {
    throw SettingError("values", "must be a list in [ ], with at least one value");
  }
  std::vector<Level> levels;
  std::set<std::string> labels;
  for (toml::node& value : *values) {
    levels.push_back(levelOf(vary, value));
    if (!labels.insert(levels.back().label).second) {
      throw SettingError("values", fmt::format("lists {} twice", levels.back().label));
    }
  }
  return levels;
}

std::vector<Variant> variantsOf(const Project& project) {
  if (project.study.empty()) return {{{}, project}};
  std::vector<std::vector<Level>> lists;
  size_t count = 1;
  for (const Vary& vary : project.study) {
    underKey(fmt::format("vary[{}]", lists.size()), [&] {
      count *= lists.emplace_back(levelsOf(vary)).size();
      if (count <= kMostVariants) return;
      throw SettingError("values",
                         fmt::format("a study has at most {} combinations", kMostVariants));
    });
  }
  // Before each variant is laid out, which would take long.
  if (count * project.agents.size() > kMostTrainings) {
    throw SettingError("vary", fmt::format("a study has at most {} trainings", kMostTrainings));
  }
  if (count * std::max<size_t>(project.agents.size(), 1) * project.sweeps.size() > kMostSweeps) {
    throw SettingError(
        "vary", fmt::format("over all its agents, a study has at most {} sweeps", kMostSweeps));
  }
  const bool recorded = !project.recordedVariants.empty();
  if (recorded && project.recordedVariants.size() != count) {
    throw SettingError("variant",
                       "these are a run's record, and no longer fit its study; remove them");
  }
  Project plain = project;
  plain.study.clear();
  plain.lab = {};
  const std::string text = portableText(plain);

  std::vector<Variant> variants(count);
  for (size_t index = 0; index < count; ++index) {
    Variant& variant = variants[index];
    ProjectSource source = {.name = "with"};
    size_t blamed = 0;  // the last list to have moved on, since the combinations before were valid
    size_t stride = count;
    for (const std::vector<Level>& list : lists) {
      stride /= list.size();
      if (index / stride % list.size() > 0) blamed = variant.levels.size();
      const Level& level = list[variant.levels.emplace_back(index / stride % list.size())];
      source.name += (source.overrides.empty() ? " " : " and ") + level.label;
      source.overrides.insert(source.overrides.end(), level.overrides.begin(),
                              level.overrides.end());
    }
    source.hasLines = false;
    try {
      variant.project =
          recorded ? parseProject(project.recordedVariants[index]) : parseProject(text, source);
      if (!sameNames(variant.project, project)) throw InputError("names cannot vary");
    } catch (const InputError& error) {
      throw SettingError(fmt::format("vary[{}].values", blamed), error.what());
    }
  }
  return variants;
}

}  // namespace ballast
