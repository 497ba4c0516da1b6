#include "core/project/setups.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/toml_fields.h"
#include "core/base/version.h"
#include "core/project/project_file.h"
#include "core/project/study.h"

namespace ballast {
namespace {

// Each is far above real use: the thesis's whole study has 10^8 episodes in 10^6 cells.
constexpr double kMostEpisodes = 1e11;
constexpr double kMostCells = 5e7;
constexpr double kMostTrainingSteps = 1e13;
constexpr double kMostIterations = 5e7;
constexpr double kMostUpdates = 1e11;

/// `history` is whatever else decides the policy.
void addKeys(Setup& setup, const std::string& history = {}) {
  TaskSettings task = setup.task->settings();
  const auto success = std::exchange(task.success, std::nullopt);
  std::string policy = fmt::format("{}\n{}{}", version(), history, effectiveText(setup.agent));
  if (setup.agent.source == Agent::Source::Trained) policy += effectiveText(task, task.engine);
  setup.policyKey = stableHash(policy);
  task.trainingNoise = {};
  task.success = success;
  if (auto breaking = setup.breaking) {
    setup.breakingKey =
        stableHash(fmt::format("{}{}{}", policy, effectiveText(task, breaking->engine),
                               fmt::join(assignments(fields(*breaking)), " ")));
  }
  setup.sweepKeys.clear();
  for (const Sweep& sweep : setup.sweeps) {
    setup.sweepKeys.push_back(
        stableHash(policy + effectiveText(task, sweep.engine) + effectiveText(sweep)));
  }
}

void checkLimits(const std::vector<Setup>& setups, double seeds) {
  const auto add = [&](double& total, double each, double most, const char* what, auto key) {
    total += seeds * each;
    if (total <= most) return;
    throw SettingError(key(), fmt::format("over all agents and seeds the job would have more than "
                                          "{:g} {}, which is the limit",
                                          most, what));
  };
  double runs = 0;
  double steps = 0;
  double iterations = 0;
  double updates = 0;
  double episodes = 0;
  double cells = 0;
  for (const Setup& setup : setups) {
    add(runs, 1, kMostTrainings, "trainings", [] { return "seeds"; });
    if (setup.agent.source == Agent::Source::Trained) {
      const LearnerSettings& learner = setup.agent.learner;
      const auto key = [&] {
        return setup.isListed() ? fmt::format("agent[{}].{}.iterations", setup.declared,
                                              optionOf(learner.kind).name)
                                : "transfer[0].learn";
      };
      add(steps, static_cast<double>(learner.totalSteps()), kMostTrainingSteps, "training steps",
          key);
      add(iterations, learner.iterations(), kMostIterations, "iterations", key);
      if (const ReplaySettings* replay = learner.replay()) {
        add(updates, 1.0 * replay->iterations * replay->updates, kMostUpdates, "updates", key);
      }
    }
    for (size_t i = 0; i < setup.sweeps.size(); ++i) {
      const Sweep& sweep = setup.sweeps[i];
      if (!sweep.enabled) continue;
      add(episodes, 1.0 * sweep.cells() * sweep.episodes, kMostEpisodes, "episodes",
          [&] { return fmt::format("sweep[{}].episodes", i); });
      add(cells, sweep.cells(), kMostCells, "cells", [&] { return fmt::format("sweep[{}].x", i); });
    }
  }
}

/// All that makes scores comparable: the task as sweeps see it, and the sweeps.
uint64_t groupKey(const Setup& setup) {
  Setup random = {{.source = Agent::Source::Random}, setup.task, setup.sweeps};
  addKeys(random);
  TaskSettings task = setup.task->settings();
  task.trainingNoise = {};
  return stableHash(fmt::format("{} {} {}", effectiveText(task, Engine::Ode),
                                setup.task->spec().reference, fmt::join(random.sweepKeys, " ")));
}

class Layout {
 public:
  explicit Layout(const Project& project) : project_(project), variants_(variantsOf(project)) {
    for (const Vary& vary : project.study) levels_.push_back(levelsOf(vary));
    for (const Variant& variant : variants_)
      tasks_.push_back(std::make_shared<const Task>(variant.project.task));
  }

  std::vector<Setup> setups() && {
    for (int agent = 0; agent < std::ssize(project_.agents); ++agent) addAgent(agent);
    const size_t listed = setups_.size();
    nameUniquely();
    formGroups();
    for (size_t setup = 0; setup < listed; ++setup) addRaces(static_cast<int>(setup));
    checkLimits(setups_, project_.seeds);
    return std::move(setups_);
  }

 private:
  /// The variant's levels, with -1 for each dimension along which `keys` is the same throughout.
  std::vector<int> levelsThatMatter(size_t variant, const std::vector<uint64_t>& keys) const {
    std::vector<int> levels = variants_[variant].levels;
    size_t stride = variants_.size();
    for (size_t d = 0; d < levels.size(); ++d) {
      stride /= levels_[d].size();
      const size_t first = variant - levels[d] * stride;
      bool matters = false;
      for (size_t i = 0; i < levels_[d].size(); ++i)
        matters = matters || keys[first + i * stride] != keys[variant];
      if (!matters) levels[d] = -1;
    }
    return levels;
  }

  std::string labelOf(const std::vector<int>& levels) const {
    std::vector<std::string> parts;
    for (size_t d = 0; d < levels.size(); ++d) {
      if (levels[d] >= 0) parts.push_back(levels_[d][levels[d]].label);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  int parentOf(const Agent& agent, const Variant& variant) const {
    if (agent.continues.empty()) return -1;
    const auto parent = std::ranges::find_if(setups_, [&](const Setup& setup) {
      return project_.agents[setup.declared].name == agent.continues && setup.isAt(variant.levels);
    });
    return static_cast<int>(parent - setups_.begin());
  }

  /// An agent runs once for all the variants that make no difference to it.
  void addAgent(int agent) {
    std::vector<Setup> candidates;
    std::vector<uint64_t> keys;
    std::vector<uint64_t> groupKeys;
    for (size_t v = 0; v < variants_.size(); ++v) {
      const Project& variant = variants_[v].project;
      Setup& setup =
          candidates.emplace_back(Setup{variant.agents[agent], tasks_[v], variant.sweeps, agent});
      if (project_.breaking.enabled && setup.hasTraining()) setup.breaking = project_.breaking;
      setup.parent = parentOf(setup.agent, variants_[v]);
      addKeys(setup, setup.parent < 0
                         ? project_.provenance
                         : fmt::format("continues {}\n", setups_[setup.parent].policyKey));
      groupKeys.push_back(groupKey(setup));
      keys.push_back(stableHash(fmt::format("{} {}", setup.policyKey, groupKeys.back())));
    }
    for (size_t v = 0; v < variants_.size(); ++v) {
      Setup& setup = candidates[v];
      setup.levels = levelsThatMatter(v, keys);
      bool repeats = false;
      for (size_t d = 0; d < setup.levels.size(); ++d) {
        repeats = repeats || (setup.levels[d] < 0 && variants_[v].levels[d] > 0);
      }
      if (repeats) continue;
      if (const std::string label = labelOf(setup.levels); !label.empty())
        setup.agent.name += " (" + label + ")";
      const std::vector<int> groupLevels = levelsThatMatter(v, groupKeys);
      for (size_t d = 0; d < groupLevels.size(); ++d) {
        if (setup.levels[d] >= 0 && groupLevels[d] < 0)
          setup.choices.push_back(levels_[d][setup.levels[d]].label);
      }
      setup.groupName = labelOf(groupLevels);
      if (setup.groupName.empty()) setup.groupName = setup.task->spec().title;
      setup.group = groups_.try_emplace(groupKeys[v], groups_.size()).first->second;
      setups_.push_back(std::move(setup));
    }
  }

  void nameUniquely() const {
    std::set<std::string> names;
    for (const Setup& setup : setups_) {
      if (names.insert(setup.agent.name).second) continue;
      throw SettingError("vary[0]", fmt::format("two of the study's agents would be named \"{}\"",
                                                setup.agent.name));
    }
  }

  void formGroups() {
    std::vector<int> baselines(groups_.size(), -1);
    const int listed = static_cast<int>(setups_.size());
    for (int i = listed - 1; i >= 0; --i) {
      if (!setups_[i].hasTraining()) baselines[setups_[i].group] = i;
    }
    const bool needed = !project_.transfers.empty() || !project_.study.empty();
    for (int i = 0; i < listed && needed; ++i) {
      if (baselines[setups_[i].group] >= 0) continue;
      baselines[setups_[i].group] = static_cast<int>(setups_.size());
      Setup random = setups_[i];
      random.agent = {.name = "Random", .source = Agent::Source::Random};
      random.declared = random.parent = -1;
      random.breaking.reset();
      addKeys(random, project_.provenance);
      setups_.push_back(std::move(random));
    }
    for (Setup& setup : setups_) setup.baseline = baselines[setup.group];
  }

  void addRaces(int index) {
    for (int transfer = 0; transfer < std::ssize(project_.transfers); ++transfer) {
      const int iterations = project_.transfers[transfer].learn;
      Setup side = setups_[index];
      const Sweep target = side.sweeps[project_.findSweep(project_.transfers[transfer].target)];
      if (iterations == 0 || side.agent.source != Agent::Source::Trained || !target.enabled)
        continue;
      TaskSettings task = side.task->settings();
      task.engine = target.engine;
      side.task = std::make_shared<const Task>(task);
      side.agent.learner.setIterations(iterations);
      for (Sweep& sweep : side.sweeps) sweep.enabled = false;
      side.declared = -1;
      side.races.clear();
      side.breaking.reset();
      side.racer = index;
      const int first = static_cast<int>(setups_.size());
      setups_[index].races.push_back({transfer, first, first + 1});
      for (const bool continues : {true, false}) {
        side.parent = continues ? index : -1;
        side.agent.name = setups_[index].agent.name + (continues ? " onward" : " afresh");
        addKeys(side, continues ? fmt::format("onward from {}\n", setups_[index].policyKey)
                                : "afresh\n" + project_.provenance);
        setups_.push_back(side);
      }
    }
  }

  const Project& project_;
  std::vector<Variant> variants_;
  std::vector<std::vector<Level>> levels_;
  std::vector<std::shared_ptr<const Task>> tasks_;
  std::map<uint64_t, int> groups_;
  std::vector<Setup> setups_;
};

}  // namespace

bool Setup::isAt(const std::vector<int>& chosen) const {
  return std::ranges::equal(levels, chosen,
                            [](int own, int wanted) { return own < 0 || own == wanted; });
}

std::vector<Setup> setupsOf(const Project& project) {
  validate(project);
  return Layout(project).setups();
}

}  // namespace ballast
