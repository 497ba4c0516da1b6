#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/toml_fields.h"
#include "core/project/comments.h"
#include "core/project/project_file.h"
#include "core/project/study.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

void appendTable(Lines& lines, const std::string& key, const Lines& entries) {
  if (!entries.empty())
    lines.push_back(fmt::format("{} = {{ {} }}", key, fmt::join(entries, ", ")));
}

std::string joined(const Lines& lines) { return fmt::format("{}\n", fmt::join(lines, "\n")); }

/// As a TOML string that keeps its lines.
std::string multilineText(const std::string& text) {
  Lines lines = split(text, '\n');
  for (std::string& line : lines) {
    line = quotedText(line);
    line = line.substr(1, line.size() - 2);
  }
  return fmt::format("\"\"\"\n{}\"\"\"", fmt::join(lines, "\n"));
}

/// Settings without effect today are kept in files, so that switching back restores them.
Fields withInactive(Fields all) {
  for (Field& field : all) field.applies = true;
  return all;
}

void appendAxis(Lines& lines, const std::string& key, const Axis& axis) {
  appendTable(lines, key,
              {"over = " + quotedText(axis.over),
               fmt::format("{} = [{}]", axis.relative ? "factors" : "values",
                           fmt::join(axis.points, ", "))});
}

void appendUncertainty(Lines& lines, Uncertainty& uncertainty) {
  for (auto& [name, distribution] : uncertainty) {
    appendTable(lines, "uncertainty." + name, assignments(fields(distribution)));
  }
}

Lines parameterLines(const TaskSettings& task) {
  Lines lines;
  for (const auto& [name, value] : task.parameters)
    lines.push_back(fmt::format("{} = {}", name, value));
  return lines;
}

class Writer {
 public:
  /// Without a folder, the text does not depend on where it is.
  Writer(Project& project, std::optional<fs::path> folder, bool withDefaults)
      : project_(project),
        task_(project.task),
        folder_(std::move(folder)),
        withDefaults_(withDefaults) {}

  std::string text() {
    lines_ = {fmt::format("format = {}", kProjectFormat)};
    if (!folder_) lines_.push_back("written_by = " + quotedText(project_.writtenBy));
    Project untitled = {.title = {}, .seeds = 0};
    append(lines_, differing(fields(project_), fields(untitled)));
    writeTask(project_.task);
    for (Agent& agent : project_.agents) writeAgent(agent);
    for (Sweep& sweep : project_.sweeps) writeSweep(sweep);
    for (Transfer& transfer : project_.transfers) {
      lines_.emplace_back("\n[[transfer]]");
      Transfer defaults;
      append(lines_, differing(fields(transfer), fields(defaults)));
    }
    for (const Vary& vary : project_.study) {
      append(lines_, {"\n[[vary]]", "name = " + quotedText(vary.name)});
      if (!vary.over.empty()) lines_.push_back("over = " + quotedText(vary.over));
      lines_.push_back("values = " + vary.values);
    }
    if (project_.breaking != BreakingSettings{}) {
      lines_.emplace_back("\n[breaking_points]");
      BreakingSettings defaults = {.enabled = true};
      append(lines_, differing(fields(project_.breaking), fields(defaults)));
    }
    if (project_.lab != LabSettings{}) writeLab(project_.lab);
    return joined(lines_);
  }

 private:
  Lines differing(const Fields& own, const Fields& defaults) const {
    return assignments(withInactive(own), withDefaults_ ? Fields{} : defaults);
  }

  std::string fileName(const fs::path& file) const {
    return quotedText((folder_ ? fs::proximate(file, *folder_) : file).generic_string());
  }

  void writeTask(TaskSettings& task) {
    append(lines_, {"\n[task]", "name = " + quotedText(task.name)});
    if (folder_ && !project_.mechanismFile.empty()) {
      lines_.push_back("mechanism = " + fileName(project_.mechanismFile));
    } else if (!task.mechanism.empty()) {
      lines_.push_back("mechanism_text = " + multilineText(task.mechanism));
    }
    TaskSettings defaults = defaultTaskSettings(task.name, task.preset);
    defaults.preset = Preset::Thesis;
    append(lines_, differing(fields(task), fields(defaults)));
    appendTable(lines_, "parameters", parameterLines(task));
    appendTable(lines_, "pid", differing(fields(task.pid), fields(defaults.pid)));
    appendTable(lines_, "gap", differing(fields(task.gap), fields(defaults.gap)));
  }

  void writeAgent(Agent& agent) {
    lines_.emplace_back("\n[[agent]]");
    Agent defaults;
    // A list of weights implies that they are given, so any other weighting must be spelt out.
    if (!agent.robustness.weights.empty()) defaults.robustness.weighting = Weighting::Given;
    append(lines_, differing(fields(agent), fields(defaults)));
    if (agent.source == Agent::Source::Random) {
      lines_.emplace_back("baseline = \"random\"");
    } else if (agent.source == Agent::Source::File) {
      lines_.push_back("policy = " + fileName(agent.policyFile));
      if (!folder_) lines_.push_back("policy_checksum = " + quotedText(agent.policyChecksum));
    } else {
      for (const Learner learner : kLearners) {
        const bool whole = withDefaults_ && learner == agent.learner.kind;
        appendTable(lines_, optionOf(learner).name,
                    whole ? assignments(fields(agent.learner, learner))
                          : chosenSettings(agent, learner, task_));
      }
      appendUncertainty(lines_, agent.robustness.uncertainty);
    }
  }

  void writeLab(LabSettings& lab) {
    LabSettings defaults;
    lines_.emplace_back("\n[lab]");
    append(lines_, differing(fields(lab), fields(defaults)));
    appendTable(lines_, "data", differing(fields(lab.data), fields(defaults.data)));
    appendTable(lines_, "learning", differing(fields(lab.learning), fields(defaults.learning)));
    if (!lab.csv.empty()) lines_.push_back("csv = " + multilineText(lab.csv));
    lines_.emplace_back("\n[lab.grid]");
    append(lines_, differing(fields(lab.grid), fields(defaults.grid)));
    lines_.push_back("rows = " + multilineText(joined(lab.grid.rows)));
  }

  void writeSweep(Sweep& sweep) {
    lines_.emplace_back("\n[[sweep]]");
    Sweep defaults = {.episodes = 0};
    append(lines_, differing(fields(sweep), fields(defaults)));
    // Left out, the grid follows each task that a study tries.
    if (!withDefaults_ && (!folder_ || !project_.study.empty()) && hasSystemGrid(sweep, task_))
      return;
    appendAxis(lines_, "x", sweep.x);
    if (sweep.y) appendAxis(lines_, "y", *sweep.y);
  }

  Project& project_;
  Task task_;
  std::optional<fs::path> folder_;
  bool withDefaults_;
  Lines lines_;
};

}  // namespace

std::string projectText(Project project, const fs::path& folder) {
  return Writer(project, folder, false).text();
}

void saveProject(const Project& project, const fs::path& file, const fs::path& original) {
  std::string text = projectText(project, fs::absolute(file).parent_path());
  try {
    text = withCommentsOf(readFile(original, kLargestProject), text);
  } catch (const InputError&) {
    // The original is gone or damaged, which must not keep the work from being saved.
  }
  writeFile(file, text);
}

std::string portableText(Project project) { return Writer(project, std::nullopt, false).text(); }

std::string resolvedText(Project project) {
  if (project.study.empty()) return Writer(project, std::nullopt, true).text();
  std::string text = portableText(project);
  for (const Variant& variant : variantsOf(project)) {
    text +=
        fmt::format("\n[[variant]]\nproject = {}\n", multilineText(resolvedText(variant.project)));
  }
  return text;
}

std::string effectiveText(TaskSettings task, Engine engine) {
  task.engine = engine;
  task.reference.reset();
  Lines lines = {task.name, task.mechanism};
  append(lines, assignments(fields(task)));
  append(lines, parameterLines(task));
  if (task.actions == Actions::Position) append(lines, assignments(fields(task.pid)));
  if (engine == Engine::Bullet) append(lines, assignments(fields(task.gap)));
  return joined(lines);
}

std::string effectiveText(Agent agent) {
  if (agent.source == Agent::Source::Random) return "random";
  if (agent.source == Agent::Source::File) return agent.policyChecksum;
  agent.name.clear();
  agent.continues.clear();  // the key of that agent's policy stands for it
  Lines lines = assignments(fields(agent));
  append(lines, assignments(fields(agent.learner, agent.learner.kind)));
  if (agent.robustness.kind != Robustness::Nominal) {
    appendUncertainty(lines, agent.robustness.uncertainty);
  }
  return joined(lines);
}

std::string effectiveText(Sweep sweep) {
  sweep.name.clear();
  Lines lines = assignments(fields(sweep));
  appendAxis(lines, "x", sweep.x);
  if (sweep.y) appendAxis(lines, "y", *sweep.y);
  return joined(lines);
}

}  // namespace ballast
