#include <fmt/format.h>

#include <QMenu>
#include <QPushButton>

#include "core/rollout/training_models.h"
#include "widgets/forms/density_view.h"
#include "widgets/forms/form.h"
#include "widgets/model/edits.h"
#include "widgets/style/theme.h"
#include "widgets/views/policy_dialogs.h"
#include "widgets/views/table_view.h"

namespace ballast {
namespace {

/// Gives a newly chosen kind, or form, numbers that carry on from the distribution before it.
void continueFrom(const Distribution& before, const Parameter& parameter, Distribution& after) {
  const auto tidy = [](double value) { return QString::number(value, 'g', 3).toDouble(); };
  const Range bulk = Density(before, parameter.nominal, parameter.valid).bulk();
  if (after.kind == Distribution::Kind::Values && before.kind != after.kind) {
    after.values = {tidy(bulk.low), tidy((bulk.low + bulk.high) / 2), tidy(bulk.high)};
  }
  if (after.hasEnds() && after.absolute && !(before.hasEnds() && before.absolute)) {
    after.low = tidy(bulk.low);
    after.high = tidy(bulk.high);
  }
}

/// What must follow from an edit of an agent, so that it stays valid and aptly named.
void keepConsistent(const Agent& before, const Project& project, Agent& after) {
  const std::string name = usualName(after.learner.kind, after.robustness.kind);
  if (before.name == usualName(before.learner.kind, before.robustness.kind) &&
      after.name == before.name && std::ranges::count(project.agents, name, &Agent::name) == 0) {
    after.name = name;
  }
  RobustnessSettings& robustness = after.robustness;
  if (robustness.weighting != Weighting::Given || robustness.weights != before.robustness.weights)
    return;
  robustness.weights.resize(backupModels(Task(project.task), robustness, 0).size(),
                            robustness.weights.empty() ? 1 : robustness.weights.back());
}

/// The first seed's models, each with its weight.
TextTable modelTable(const Project& project, const RobustnessSettings& robustness) {
  const Task task(project.task);
  const auto uncertain = resolve(robustness.uncertainty, task);
  const auto models = backupModels(task, robustness, project.seed);
  Nature nature = natureOf(robustness, models.size(), project.seed);
  const bool weighs = std::exchange(nature.backup, Backup::Mean) != Backup::Minimum;
  const std::vector<double> shares = nature.shares(std::vector<double>(models.size()));
  TextTable table = {.header = {"#"}};
  for (const UncertainParameter& one : uncertain)
    table.header.push_back(task.parameters()[one.index].label);
  if (weighs) table.header.emplace_back("Weight");
  for (size_t k = 0; k < models.size(); ++k) {
    auto& row = table.rows.emplace_back(std::vector{std::to_string(k + 1)});
    for (const UncertainParameter& one : uncertain) {
      row.push_back(
          fmt::format("{:.3g} {}", models[k][one.index], task.parameters()[one.index].unit));
    }
    if (weighs) row.push_back(fmt::format("{:.1f} %", 100 * shares[k]));
  }
  return table;
}

class AgentForm final : public Form {
 public:
  AgentForm(Session& session, int index) : Form(session), index_(index) {
    add(makeFields([index](Project& project) { return fields(project.agents[index]); },
                   [this](const Project& before, Project& after) {
                     keepConsistent(before.agents[index_], after, after.agents[index_]);
                     for (Agent& other : after.agents) {
                       if (other.continues == before.agents[index_].name)
                         other.continues = after.agents[index_].name;
                     }
                   }));
    addFailures();
    QLabel* varied = makeNote(tr("The study replaces the settings that it varies."));
    add(varied);
    onRefresh([this, varied] { varied->setHidden(document().project().study.empty()); });
    if (agent().source == Agent::Source::Random) {
      add(makeNote(tr("Acts at random. Any policy should be measured against it.")));
    } else if (agent().source == Agent::Source::File) {
      add(makeNote(tr("The policy in %1.").arg(qt(agent().policyFile))));
      addConsent();
    } else {
      addUncertainty();
      addModels();
      const Learner learner = agent().learner.kind;
      addFolded(tr("%1 settings").arg(qt(optionOf(learner).label)), [this, learner] {
        return makeFields([this, learner](Project& project) {
          return fields(project.agents[index_].learner, learner);
        });
      });
    }
  }

 private:
  const Agent& agent() const { return document().project().agents[index_]; }
  Uncertainty& uncertaintyIn(Project& project) const {
    return project.agents[index_].robustness.uncertainty;
  }
  Parameter parameterNamed(const std::string& name) const {
    const Task task(document().project().task);
    return task.parameters()[task.parameterIndex(name)];
  }

  void editAgent(const QString& description, const std::function<void(Agent&)>& change) {
    document().edit(description, [&](Project& project) {
      change(project.agents[index_]);
      keepConsistent(agent(), project, project.agents[index_]);
    });
  }

  /// A project or a run folder can hold a program, but never the agreement to run it.
  void addConsent() {
    auto* button = new QPushButton(tr("Let this program run…"));
    add(button);
    const auto program = [this]() -> const TorchProgram* {
      if (session().project().agents.empty()) return nullptr;
      return std::get_if<TorchProgram>(
          session().results().content({session().selection().setup, 0}).get());
    };
    const auto show = [=] { button->setVisible(program() != nullptr && !program()->isTrusted()); };
    onRefresh(show);
    connect(&session(), &Session::resultsChanged, button, show);
    connect(button, &QPushButton::clicked, this, [=, this] {
      Session& model = session();
      if (program() != nullptr && askToTrust(window(), TorchProgram(*program())))
        model.select([](Selection& /*unchanged*/) {});
    });
  }

  void addFailures() {
    QLabel* label = makeLabel({}, "error");
    label->setWordWrap(true);
    add(label);
    const auto show = [this, label] {
      const Results& results = session().results();
      QStringList seeds;
      std::string reason;
      for (int repeat = 0; repeat < results.project().seeds && !results.setups().empty();
           ++repeat) {
        const Failure* failure = results.failure(session().selection().setup, repeat);
        if (failure == nullptr) continue;
        seeds << QString::number(results.seedOf(repeat));
        reason = failure->reason;
      }
      label->setText(tr("Failed on seed %1: %2.").arg(seeds.join(", "), qt(reason)));
      label->setHidden(seeds.isEmpty());
    };
    onRefresh(show);
    connect(&session(), &Session::resultsChanged, label, show);
  }

  void addModels() {
    constexpr size_t kRowsShown = 10;
    QLabel* heading = makeLabel({}, "heading");
    heading->setContentsMargins(0, 8, 0, 0);
    auto* view = new TableView;
    view->setObjectName("models");
    add(heading);
    add(view);
    onRefresh([=, this] {
      const RobustnessSettings& robustness = agent().robustness;
      const bool shown =
          backupOf(robustness.kind) != Backup::ObservedStep && !robustness.uncertainty.empty();
      heading->setText(tr("Models of seed %1").arg(document().project().seed));
      heading->setVisible(shown);
      view->setVisible(shown);
      if (!shown) return;
      const TableFigure table(modelTable(document().project(), robustness));
      view->setFigure(table);
      view->setFixedHeight(
          view->heightForRows(static_cast<int>(std::min(table.text.rows.size(), kRowsShown))));
    });
  }

  void addUncertainty() {
    QToolButton* more = makeIconButton("add", tr("Add an uncertain parameter"));
    auto* menu = new QMenu(more);
    more->setMenu(menu);
    const Task task(document().project().task);
    const auto uncertain = resolve(agent().robustness.uncertainty, task);
    for (int i = 0; i < std::ssize(task.parameters()); ++i) {
      if (std::ranges::count(uncertain, i, &UncertainParameter::index) > 0) continue;
      const Parameter& parameter = task.parameters()[i];
      menu->addAction(asMenuText(qt(parameter.label)), this,
                      [this, name = parameter.name] { makeUncertain(name); });
    }
    addHeading(tr("Uncertainty"), more);

    QLabel* note = makeNote({});
    add(note);
    onRefresh([this, note] {
      const bool none = agent().robustness.uncertainty.empty();
      note->setText(
          none ? tr("Every parameter has its nominal value. Add one with + to train on a range.")
               : tr("Nominal training ignores these. Choose another kind of robustness to use "
                    "them."));
      note->setVisible(none || agent().robustness.kind == Robustness::Nominal);
    });
    for (const auto& entry : agent().robustness.uncertainty) addDistribution(entry.first);
  }

  void makeUncertain(const std::string& name) {
    const Parameter parameter = parameterNamed(name);
    editAgent(tr("Make %1 uncertain").arg(qt(parameter.label)), [&](Agent& agent) {
      agent.robustness.uncertainty[name] =
          parameter.nominal > 0 ? Distribution{} : Distribution{.absolute = true, .high = 0.01};
      Robustness& kind = agent.robustness.kind;
      if (kind == Robustness::Nominal) kind = Robustness::Randomized;
    });
  }

  void addDistribution(const std::string& name) {
    auto* box = new QFrame;
    box->setProperty("role", "inset");
    box->setObjectName(qt(name));
    auto* header = makeLayout<QHBoxLayout>(nullptr, 0, 4);
    QToolButton* remove = makeIconButton("close", tr("Remove this uncertainty"));
    header->addWidget(makeLabel(qt(titleOf(parameterNamed(name))), "title"), 1);
    header->addWidget(remove);
    connect(remove, &QToolButton::clicked, this, [this, name] {
      editAgent(tr("Remove an uncertainty"),
                [&](Agent& agent) { agent.robustness.uncertainty.erase(name); });
    });

    auto* layout = makeLayout<QVBoxLayout>(box, 6, 2);
    layout->addLayout(header);
    layout->addWidget(makeDensity(name));
    layout->addWidget(makeFields(
        [this, name](Project& project) {
          Distribution& distribution = uncertaintyIn(project).at(name);
          Fields all = fields(distribution);
          all.push_back({"absolute",
                         "Separate ends",
                         &distribution.absolute,
                         {},
                         "",
                         "Set the two ends one by one, in the parameter's unit.",
                         distribution.hasEnds()});
          return all;
        },
        [this, name](const Project& before, Project& after) {
          continueFrom(before.agents[index_].robustness.uncertainty.at(name), parameterNamed(name),
                       uncertaintyIn(after).at(name));
          keepConsistent(before.agents[index_], after, after.agents[index_]);
        }));
    add(box);
  }

  DensityView* makeDensity(const std::string& name) {
    auto* view = new DensityView;
    view->setToolTip(asToolTip(
        tr("Drag a handle to change the spread. The ticks are models drawn for the first seed.")));
    connect(view, &DensityView::gestureStarted, this,
            [this] { gesture_ = document().newGesture(); });
    connect(view, &DensityView::proposed, this, [this, name](const Distribution& distribution) {
      document().edit(
          tr("Change the spread"),
          [&](Project& project) { uncertaintyIn(project)[name] = distribution; }, gesture_);
    });
    onRefresh([this, view, name] {
      constexpr size_t kMostTicks = 100;
      const Project& project = document().project();
      const RobustnessSettings& robustness = agent().robustness;
      const Task task(project.task);
      const int parameter = task.parameterIndex(name);
      const bool branches = backupOf(robustness.kind) != Backup::ObservedStep;
      std::vector<double> drawn;
      for (const ParameterValues& model :
           (branches ? backupModels : randomizedModels)(task, robustness, project.seed)) {
        if (drawn.size() < kMostTicks) drawn.push_back(model[parameter]);
      }
      view->display(task.parameters()[parameter], robustness.uncertainty.at(name), drawn,
                    agentColour(index_));
    });
    return view;
  }

  int index_;
  int gesture_ = 0;
};

}  // namespace

Form* makeAgentForm(Session& session, int agent) { return new AgentForm(session, agent); }

}  // namespace ballast
