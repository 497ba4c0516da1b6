#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/toml_fields.h"
#include "core/project/overrides.h"
#include "core/project/policy_file.h"
#include "core/project/project_file.h"
#include "core/project/setups.h"
#include "core/tasks/catalog.h"
#include "core/tasks/mechanism_file.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;
constexpr Range kAnyNumber = {-1e300, 1e300};  // `validate` knows the real range

std::string readText(const toml::table& table, const std::string& key) {
  std::string text;
  readField(table, {key, "", &text});
  return text;
}

/// Runs `body`, and blames any error in the file that it reads on `key`.
template <class Body>
void blaming(const std::string& key, Body body) {
  try {
    body();
  } catch (const InputError& error) {
    throw SettingError(key, error.what());
  }
}

fs::path readPath(const toml::table& table, const std::string& key, const fs::path& folder) {
  std::string name = readText(table, key);
  std::ranges::replace(name, '\\', '/');  // as typed on Windows
  return fs::absolute(folder / name).lexically_normal();
}

void readTask(const toml::table& table, const fs::path& folder, Project& project) {
  const bool hasMechanism = table.contains("mechanism") || table.contains("mechanism_text");
  TaskSettings& task = project.task;
  // Unknown keys come first: a misspelt `name` is better told as that than as a missing one.
  const std::vector<std::string> otherKeys = {"name",       "mechanism", "mechanism_text",
                                              "parameters", "pid",       "gap"};
  readFields(table, fields(task), otherKeys);
  if (!table.contains("name") && !hasMechanism) throw SettingError("name", "is missing");
  task = defaultTaskSettings(table.contains("name") ? readText(table, "name") : kCustomTask,
                             task.preset);
  readFields(table, fields(task), otherKeys);

  task.mechanism = readText(table, "mechanism_text");
  if (table.contains("mechanism")) {
    project.mechanismFile = readPath(table, "mechanism", folder);
    blaming("mechanism", [&] { task.mechanism = readFile(project.mechanismFile, kMegabyte); });
    readMechanism(task.mechanism, project.mechanismFile.string());
  }
  readTable(table, "pid", [&](const toml::table& pid) { readFields(pid, fields(task.pid)); });
  readTable(table, "gap", [&](const toml::table& gap) { readFields(gap, fields(task.gap)); });
  readTable(table, "parameters", [&](const toml::table& values) {
    for (const auto& entry : values) {
      const std::string name(entry.first.str());
      readField(values, {name, "", &task.parameters[name], kAnyNumber});
    }
  });
}

Distribution readDistribution(const toml::table& table) {
  Distribution distribution = {.absolute = table.contains("low") || table.contains("high")};
  if (table.contains("values")) distribution.kind = Distribution::Kind::Values;
  readFields(table, fields(distribution));
  const std::string kind = optionOf(distribution.kind).name;
  for (const Field& field : fields(distribution)) {
    if (table.contains(field.key) && !field.applies) {
      throw SettingError(field.key,
                         field.key == "spread" && distribution.hasEnds()
                             ? "give either a spread, or low and high"
                             : fmt::format("a {} distribution has no such setting", kind));
    }
    if (field.applies && !table.contains(field.key) &&
        (field.key == "low" || field.key == "high")) {
      throw SettingError(field.key, "is missing; give both low and high");
    }
  }
  return distribution;
}

void readPolicyFile(const toml::table& table, const Task& task, const fs::path& folder,
                    Agent& agent) {
  agent.policyFile = readPath(table, "policy", folder);
  // A run folder holds its own copy of the policy, and must open without the original.
  agent.policyChecksum = readText(table, "policy_checksum");
  if (!agent.policyChecksum.empty()) return;
  blaming("policy", [&] { agent.policyChecksum = loadPolicyFor(agent.policyFile, task).checksum; });
}

Agent readAgent(const toml::table& table, const Task& task, const fs::path& folder) {
  Agent agent = {.learner = LearnerSettings::forTask(task)};
  if (table.contains("baseline")) {
    agent.source = Agent::Source::Random;
    readFields(table, fields(agent), {"baseline"});
    int only = 0;
    readField(table, {"baseline", "", Choice(only, {{"random", "Random"}})});
    return agent;
  }
  if (table.contains("policy")) {
    agent.source = Agent::Source::File;
    readFields(table, fields(agent), {"policy", "policy_checksum"});
    readPolicyFile(table, task, folder, agent);
    return agent;
  }
  std::vector<std::string> otherKeys = {"uncertainty", "baseline", "policy"};
  for (const Learner learner : kLearners) {
    const std::string name = otherKeys.emplace_back(optionOf(learner).name);
    readTable(table, name, [&](const toml::table& own) {
      readFields(own, fields(agent.learner, learner));
      for (const auto& entry : own)
        agent.givenKeys.insert(name + "." + std::string(entry.first.str()));
    });
  }
  if (table.contains("weights")) agent.robustness.weighting = Weighting::Given;
  readFields(table, fields(agent), otherKeys);
  readTable(table, "uncertainty", [&](const toml::table& all) {
    for (const auto& entry : all) {
      const std::string name(entry.first.str());
      readTable(all, name, [&](const toml::table& one) {
        agent.robustness.uncertainty[name] = readDistribution(one);
      });
    }
  });
  return agent;
}

Axis readAxis(const toml::table& table, const Task& task) {
  Axis axis = {.relative = table.contains("factors")};
  readFields(table, {{"over", "", &axis.over},
                     {"values", "", &axis.points, kAnyNumber},
                     {"factors", "", &axis.points, kAnyNumber}});
  if (!table.contains("over")) throw SettingError("over", "is missing");
  if (table.contains("values") && axis.relative) {
    throw SettingError("factors", "give either values or factors");
  }
  if (table.contains("values") || axis.relative) return axis;
  return underKey("over", [&] { return thesisAxis(task, quantityOf(axis, task).name); });
}

Sweep readSweep(const toml::table& table, const Task& task, size_t number) {
  Sweep sweep = systemSweep(task, number == 1 ? "system" : fmt::format("sweep {}", number));
  readFields(table, fields(sweep), {"x", "y"});
  if (table.contains("x")) sweep.y.reset();
  readTable(table, "x", [&](const toml::table& axis) { sweep.x = readAxis(axis, task); });
  readTable(table, "y", [&](const toml::table& axis) { sweep.y = readAxis(axis, task); });
  return sweep;
}

Vary readVary(const toml::table& table) {
  Vary vary;
  readFields(table, {{"name", "", &vary.name}, {"over", "", &vary.over}}, {"values"});
  if (!table.contains("values")) throw SettingError("values", "is missing");
  if (!table.contains("name")) vary.name = split(vary.over, '.').back();
  vary.values = tomlText(*table.get("values"));
  return vary;
}

void readLab(const toml::table& table, LabSettings& lab) {
  readFields(table, fields(lab), {"grid", "data", "learning", "csv"});
  readTable(table, "data", [&](const toml::table& data) { readFields(data, fields(lab.data)); });
  readTable(table, "learning",
            [&](const toml::table& learning) { readFields(learning, fields(lab.learning)); });
  readTable(table, "grid", [&](const toml::table& grid) {
    readFields(grid, fields(lab.grid), {"rows"});
    if (!grid.contains("rows")) return;
    lab.grid.rows.clear();
    for (const std::string& line : split(readText(grid, "rows"), '\n')) {
      if (!trimmed(line).empty()) lab.grid.rows.emplace_back(trimmed(line));
    }
  });
  lab.csv = readText(table, "csv");
  if (!lab.csv.empty())
    blaming("csv", [&] { problemOf({.problem = ProblemKind::Imported, .csv = lab.csv}); });
}

Project readProject(const toml::table& root, const fs::path& folder) {
  checkFormat(root, kProjectFormat);
  Project project;
  readFields(root, fields(project),
             {"format", "written_by", "task", "agent", "sweep", "transfer", "vary", "variant",
              "lab", "breaking_points"});
  readField(root, {"written_by", "", &project.writtenBy});
  readTable(root, "breaking_points", [&](const toml::table& table) {
    project.breaking.enabled = true;
    readFields(table, fields(project.breaking));
  });
  readTable(root, "lab", [&](const toml::table& lab) { readLab(lab, project.lab); });
  if (!root.contains("task") && (root.contains("agent") || !root.contains("lab")))
    throw SettingError("task", "is missing; add [task] with its name");
  readTable(root, "task", [&](const toml::table& task) { readTask(task, folder, project); });
  const Task task = underKey("task", [&] { return Task(project.task); });
  readTables(root, "agent", [&](const toml::table& agent) {
    project.agents.push_back(readAgent(agent, task, folder));
  });
  readTables(root, "sweep", [&](const toml::table& sweep) {
    project.sweeps.push_back(readSweep(sweep, task, project.sweeps.size() + 1));
  });
  readTables(root, "transfer", [&](const toml::table& transfer) {
    readFields(transfer, fields(project.transfers.emplace_back()));
  });
  readTables(root, "vary",
             [&](const toml::table& vary) { project.study.push_back(readVary(vary)); });
  readTables(root, "variant", [&](const toml::table& variant) {
    readFields(variant, {{"project", "", &project.recordedVariants.emplace_back()}});
  });
  return project;
}

}  // namespace

Project parseProject(std::string_view text, const ProjectSource& source) {
  toml::table root = parseToml(text, source.name);
  for (const std::string& assignment : source.overrides) applyOverride(root, assignment);
  try {
    Project project = readProject(root, source.folder);
    setupsOf(project);  // checks everything, the limits on the whole job too
    return project;
  } catch (const SettingError& error) {
    if (!source.hasLines) throw InputError(source.name + ": " + error.what());
    throw located(error, root, source.name);
  }
}

Project loadProject(const fs::path& file, const std::vector<std::string>& overrides) {
  Project project = parseProject(readFile(file, kLargestProject),
                                 {file.string(), fs::absolute(file).parent_path(), overrides});
  project.writtenBy = version();  // a copy of a run's record is a project like any other
  return project;
}

}  // namespace ballast
