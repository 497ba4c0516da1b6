#include "core/project/project.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/toml_fields.h"
#include "core/rollout/training_models.h"

namespace ballast {
namespace {

constexpr size_t kMostItems = 1000;
constexpr size_t kLongestName = 200;

/// Checks each item of a list of named things, under keys such as "agent[2]".
template <class Item, class Check>
void validateEach(const std::vector<Item>& items, const std::string& key, Check check) {
  if (items.size() > kMostItems) {
    throw SettingError(key, fmt::format("a project has at most {} of these", kMostItems));
  }
  std::set<std::string> names;
  for (size_t i = 0; i < items.size(); ++i) {
    underKey(fmt::format("{}[{}]", key, i), [&] {
      const std::string& name = items[i].name;
      if (trimmed(name).empty() || name.size() > kLongestName) {
        throw SettingError("name", fmt::format("is needed, with at most {} letters", kLongestName));
      }
      if (!names.insert(name).second) {
        throw SettingError("name", fmt::format("two {} are named \"{}\"",
                                               key == "vary" ? "of these" : key + "s", name));
      }
      check(items[i]);
    });
  }
}

void checkContinues(const Agent& agent, const Project& project) {
  if (agent.continues.empty()) return;
  std::vector<std::string> earlier;
  for (const Agent& other : project.agents) {
    if (other.name == agent.name) break;
    if (other.source != Agent::Source::Random) earlier.push_back(other.name);
  }
  if (std::ranges::count(earlier, agent.continues) == 0) {
    throw SettingError("continues",
                       fmt::format("{} trains on from another agent, but: {}", agent.name,
                                   unknownName("earlier agent", agent.continues, earlier)));
  }
  if (agent.learner.kind != Learner::Ppo)
    throw SettingError("continues", "only ppo can train on from another agent's policy");
}

void validate(Agent agent, const Task& task) {
  if (agent.source != Agent::Source::Trained) return;
  validate(fields(agent));
  resolve(agent.robustness.uncertainty, task);
  const bool branches = backupOf(agent.robustness.kind) != Backup::ObservedStep;
  const size_t models = branches ? backupModels(task, agent.robustness, 0).size() : 0;
  natureOf(agent.robustness, models, 0);
  validate(agent.learner, task, models);
}

void validate(Transfer transfer, const Project& project) {
  validate(fields(transfer));
  std::vector<std::string> names;
  for (const Sweep& sweep : project.sweeps) names.push_back(sweep.name);
  if (project.findSweep(transfer.source) < 0) {
    throw SettingError("source", unknownName("sweep", transfer.source, names));
  }
  if (project.findSweep(transfer.target) < 0) {
    throw SettingError("target", unknownName("sweep", transfer.target, names));
  }
}

/// A parameter's name in the new task, if it has a counterpart there.
std::optional<std::string> counterpart(const std::string& name, const Task& from, const Task& to) {
  if (name == "mass" || name == from.spec().massParameter) return to.spec().massParameter;
  if (name == "length" || name == from.spec().lengthParameter) return to.spec().lengthParameter;
  if (std::ranges::count(to.parameterNames(), name) > 0) return name;
  return std::nullopt;
}

template <class Check>
bool passes(Check check) {
  try {
    check();
    return true;
  } catch (const SettingError&) {
    return false;
  }
}

void moveAgent(Agent& agent, const Task& from, const Task& to) {
  LearnerSettings learner = LearnerSettings::forTask(to, agent.learner.kind);
  for (const Learner kind : kLearners) {
    const std::string chosen =
        fmt::format("{}", fmt::join(chosenSettings(agent, kind, from), "\n"));
    readFields(parseToml(chosen, "the learner's settings"), fields(learner, kind));
  }
  agent.learner = learner;

  Uncertainty moved;
  for (const auto& entry : agent.robustness.uncertainty) {
    const bool stays = from.settings().name == to.settings().name;
    const auto name = counterpart(entry.first, from, to);
    const Distribution& distribution = entry.second;
    // Kilograms of one task mean nothing in another; a relative spread does.
    const bool inUnits = distribution.kind == Distribution::Kind::Values || distribution.absolute;
    if (!name || (inUnits && !stays)) continue;
    if (passes([&] { resolve({{*name, distribution}}, to); })) moved[*name] = distribution;
  }
  agent.robustness.uncertainty = moved;
}

}  // namespace

Fields fields(Agent& agent) {
  Fields all = {{"name", "Name", &agent.name, {}, "", "How charts and tables refer to it."}};
  if (agent.source != Agent::Source::Trained) return all;
  all.push_back(
      {"learner", "Learner", choice(agent.learner.kind), {}, "", "The learning algorithm."});
  for (Field& field :
       fields(agent.robustness, agent.learner.defaultPessimism(agent.robustness.kind))) {
    all.push_back(std::move(field));
  }
  all.push_back({"continues",
                 "Trains on from",
                 &agent.continues,
                 {},
                 "",
                 "An earlier agent, whose policy PPO starts from in place of random weights.",
                 !agent.continues.empty()});
  return all;
}

std::vector<std::string> chosenSettings(Agent agent, Learner learner, const Task& task) {
  LearnerSettings usual = LearnerSettings::forTask(task);
  Fields defaults = fields(usual, learner);
  std::erase_if(defaults, [&](const Field& field) {
    return agent.givenKeys.contains(optionOf(learner).name + "." + field.key);
  });
  return assignments(fields(agent.learner, learner), defaults);
}

Fields fields(Transfer& transfer) {
  return {
      {"source", "From", &transfer.source, {}, "", "The sweep that gives the score before."},
      {"target", "To", &transfer.target, {}, "", "The sweep that gives the score after."},
      {"learn",
       "Learn on",
       &transfer.learn,
       {0, 1e5},
       "iterations",
       "Further learning on the target's engine, beside learning there from nothing. 0 for none."},
      {"threshold",
       "Threshold",
       Automatic{&transfer.threshold},
       {-1e9, 1e9},
       "",
       "The return that further learning races to. Automatic is 80 % of the way from an untrained "
       "policy to the task's reference.",
       transfer.learn > 0}};
}

Fields fields(Vary& vary) {
  return {{"name", "Name", &vary.name, {}, "", "For labels and columns."},
          {"over",
           "Setting",
           &vary.over,
           {},
           "",
           "A key as --set takes it, such as agent.uncertainty.*.spread."},
          {"values",
           "Values",
           &vary.values,
           {},
           "",
           "A list in [ ]. A value that is a table can have a label."}};
}

Fields fields(Project& project) {
  return {
      {"title", "Title", &project.title, {}, "", "Shown in the window and in reports."},
      {"seed", "First seed", &project.seed, {0, 2e9}, "", "The others count up from it."},
      {"seeds", "Seeds", &project.seeds, {1, 10000}, "", "Independent trainings of each agent."},
      {"thesis_tables",
       "Thesis's tables",
       &project.thesisTables,
       {},
       "",
       "Also give the thesis's tables 6.1 to 6.4, beside its published figures."}};
}

int Project::findSweep(std::string_view name) const {
  const auto found = std::ranges::find(sweeps, name, &Sweep::name);
  return found == sweeps.end() ? -1 : static_cast<int>(found - sweeps.begin());
}

void validate(const Project& project) {
  Project head = {.seed = project.seed, .seeds = project.seeds, .breaking = project.breaking};
  validate(fields(head));
  const Task task = underKey("task", [&] { return Task(project.task); });
  validateEach(project.agents, "agent", [&](const Agent& agent) {
    validate(agent, task);
    checkContinues(agent, project);
  });
  underKey("breaking_points", [&] { validate(fields(head.breaking)); });
  validateEach(project.sweeps, "sweep", [&](const Sweep& sweep) { validate(sweep, task); });
  underKey("lab", [&] { validate(project.lab); });
  validateEach(project.study, "vary", [](const Vary& /*vary*/) {});
  for (size_t i = 0; i < project.transfers.size(); ++i) {
    underKey(fmt::format("transfer[{}]", i), [&] { validate(project.transfers[i], project); });
  }
}

Project withTask(Project project, const TaskSettings& task) {
  const Task from(project.task);
  const Task to = underKey("task", [&] { return Task(task); });
  project.task = task;
  if (task.mechanism.empty()) project.mechanismFile.clear();
  for (Agent& agent : project.agents) moveAgent(agent, from, to);
  for (Sweep& sweep : project.sweeps) {
    if (hasSystemGrid(sweep, from) || !passes([&] { validate(sweep, to); })) {
      const Sweep replacement = systemSweep(to, sweep.name);
      sweep.x = replacement.x;
      sweep.y = replacement.y;
    }
  }
  return project;
}

}  // namespace ballast
