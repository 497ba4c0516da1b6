#include "widgets/model/edits.h"

#include <sstream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/project/harden.h"
#include "core/tabular/mdp_csv.h"

namespace ballast {
namespace {

using Kind = Selection::Kind;

template <class Item>
void addUniquely(std::vector<Item>& items, Item item) {
  const std::string wanted = item.name;
  for (int number = 2; std::ranges::count(items, item.name, &Item::name) > 0; ++number) {
    item.name = wanted + " " + std::to_string(number);
  }
  items.push_back(std::move(item));
}

/// Applies the change, and selects the last item of that kind.
bool addAndSelect(Session& session, Kind kind, const QString& description,
                  const Document::Change& change) {
  if (!session.document().edit(description, change)) return false;
  if (kind == Kind::Agent) {
    session.selectAgent(static_cast<int>(session.project().agents.size()) - 1,
                        session.selection().levels, kind);
    return true;
  }
  session.select([kind](Selection& selection) {
    selection.kind = kind;
    selection.cell.reset();
    (kind == Kind::Sweep ? selection.sweep
                         : (kind == Kind::Vary ? selection.vary : selection.transfer)) = INT_MAX;
  });
  return true;
}

void addAgent(Session& session, const std::function<Agent(const Task&)>& make) {
  addAndSelect(session, Kind::Agent, QObject::tr("Add an agent"),
               [&](Project& project) { addUniquely(project.agents, make(Task(project.task))); });
}

}  // namespace

std::string usualName(Learner learner, Robustness robustness) {
  std::string name = optionOf(learner).label;
  switch (robustness) {
    case Robustness::Nominal: return name;
    case Robustness::Randomized: return name + "-DR";
    case Robustness::Robust: return learner == Learner::Ppo ? name + "-RMDP" : "R-" + name;
    case Robustness::SoftRobust: return "SR-" + name;
    default: return name + " " + optionOf(robustness).name;
  }
}

int selectedAgent(const Session& session) {
  return session.results().setups()[session.selection().setup].declared;
}

void addAgent(Session& session, Robustness robustness) {
  addAgent(session, [&](const Task& task) {
    Agent agent = {.name = usualName(Learner::Ppo, robustness),
                   .learner = LearnerSettings::forTask(task),
                   .robustness = {.kind = robustness}};
    if (robustness != Robustness::Nominal) {
      agent.robustness.uncertainty = {{task.spec().massParameter, {}},
                                      {task.spec().lengthParameter, {}}};
    }
    return agent;
  });
}

void addRandomBaseline(Session& session) {
  addAgent(session, [](const Task& /*task*/) {
    return Agent{.name = "Random", .source = Agent::Source::Random};
  });
}

bool addPolicyFile(Session& session, const std::filesystem::path& file,
                   const std::string& checksum) {
  return addAndSelect(session, Kind::Agent, QObject::tr("Import a policy"), [&](Project& project) {
    addUniquely(project.agents, Agent{.name = file.stem().string(),
                                      .source = Agent::Source::File,
                                      .policyFile = std::filesystem::absolute(file),
                                      .policyChecksum = checksum});
    if (project.sweeps.empty()) project.sweeps.push_back(systemSweep(Task(project.task), "system"));
    project.breaking.enabled = true;
  });
}

void hardenSelected(Session& session, std::optional<int> cell) {
  if (session.project().agents.empty() || session.project().sweeps.empty())
    throw InputError("Hardening needs an agent, and a sweep that shows where it fails.");
  const Selection before = session.selection();
  const Project after = hardened(session.results(), before.setup, before.sweep, cell);
  if (!addAndSelect(session, Kind::Agent, QObject::tr("Harden"),
                    [&](Project& project) { project = after; }))
    return;
  const int fresh = after.findSweep(freshSweepName(after.sweeps[before.sweep].name));
  session.run(QObject::tr("Harden"),
              {{before.setup, session.selection().setup},
               {before.sweep, fresh, after.findSweep(kFreshNominal), Piece::kBreakingPoints}});
}

void findBreakingPoints(Session& session) {
  const QString title = QObject::tr("Find breaking points");
  if (!session.document().edit(title, [](Project& project) { project.breaking.enabled = true; }))
    return;
  session.run(title, {{session.selection().setup}, {Piece::kBreakingPoints}});
}

void addSweep(Session& session, SweepKind kind) {
  addAndSelect(session, Kind::Sweep, QObject::tr("Add a sweep"), [&](Project& project) {
    const Task task(project.task);
    addUniquely(project.sweeps, kind == SweepKind::System ? systemSweep(task, "system")
                                                          : noiseSweep(task, "noise"));
  });
}

void addTransfer(Session& session) {
  addAndSelect(session, Kind::Transfer, QObject::tr("Add a transfer"), [&](Project& project) {
    std::vector<Sweep>& sweeps = project.sweeps;
    if (sweeps.empty()) sweeps.push_back(systemSweep(Task(project.task), "system"));
    const Sweep source = sweeps[session.selection().sweep];
    Sweep twin = source;
    twin.engine = source.engine == Engine::Ode ? Engine::Bullet : Engine::Ode;
    twin.name += "-" + optionOf(twin.engine).name;
    const auto isTwin = [&](const Sweep& other) {
      return other.engine == twin.engine && sameAxes(other, twin);
    };
    if (std::ranges::none_of(sweeps, isTwin)) addUniquely(sweeps, twin);
    project.transfers.push_back({source.name, std::ranges::find_if(sweeps, isTwin)->name});
  });
}

std::vector<Vary> usualVariations() {
  return {
      {"spread", "agent.uncertainty.*.spread", "[0.05, 0.1, 0.2, 0.4]"},
      {"method", "agent.robustness", R"(["nominal", "randomized", "robust", "soft-robust"])"},
      {"distribution", "agent.uncertainty.*",
       R"([{ label = "uniform", kind = "uniform", spread = 0.2 }, { label = "gaussian", kind = "gaussian", sigma = 0.1 }, )"
       R"({ label = "log-normal", kind = "log-normal", sigma = 0.1 }])"},
      {"control", "task.actions", R"(["continuous", "position"])"},
      {"task", "task.name", R"(["cartpole", "pendulum", "acrobot"])"}};
}

void addVariation(Session& session, const Vary& vary) {
  addAndSelect(session, Kind::Vary, QObject::tr("Vary a setting"), [&](Project& project) {
    addUniquely(project.study, vary);
    if (vary.over != "task.name") return;
    // "mass" and "length" mean something in every task.
    const TaskSpec spec = Task(project.task).spec();
    for (Agent& agent : project.agents) {
      for (const auto& [own, general] :
           {std::pair(spec.massParameter, "mass"), {spec.lengthParameter, "length"}}) {
        if (auto entry = agent.robustness.uncertainty.extract(own))
          agent.robustness.uncertainty[general] = entry.mapped();
      }
    }
  });
}

void importMdp(Session& session, const std::filesystem::path& file) {
  session.document().edit(QObject::tr("Import an MDP"), [&](Project& project) {
    std::istringstream text(readFile(file, 10 * kMegabyte));
    const Mdp mdp = readMdp(text, file.filename().string());
    requireDrawable(mdp);
    project.lab.csv = mdpCsv(mdp);
    project.lab.problem = ProblemKind::Imported;
  });
}

void duplicateSelected(Session& session) {
  const Selection selection = session.selection();
  if (selection.kind == Kind::Task || selection.kind == Kind::Vary) return;
  addAndSelect(session, selection.kind, QObject::tr("Duplicate"), [&](Project& project) {
    if (selection.kind == Kind::Agent)
      addUniquely(project.agents, project.agents[selectedAgent(session)]);
    if (selection.kind == Kind::Sweep) addUniquely(project.sweeps, project.sweeps[selection.sweep]);
    if (selection.kind == Kind::Transfer)
      project.transfers.push_back(Transfer(project.transfers[selection.transfer]));
  });
}

void removeSelected(Session& session) {
  const Selection selection = session.selection();
  session.document().edit(QObject::tr("Remove"), [&](Project& project) {
    if (selection.kind == Kind::Agent)
      project.agents.erase(project.agents.begin() + selectedAgent(session));
    if (selection.kind == Kind::Transfer)
      project.transfers.erase(project.transfers.begin() + selection.transfer);
    if (selection.kind == Kind::Vary) project.study.erase(project.study.begin() + selection.vary);
    if (selection.kind != Kind::Sweep) return;
    const std::string name = project.sweeps[selection.sweep].name;
    project.sweeps.erase(project.sweeps.begin() + selection.sweep);
    std::erase_if(project.transfers,
                  [&](const Transfer& t) { return t.source == name || t.target == name; });
  });
}

}  // namespace ballast
