#include "widgets/shell/project_tree.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>

#include "core/project/study.h"
#include "widgets/figures/result_figures.h"
#include "widgets/model/edits.h"
#include "widgets/style/controls.h"
#include "widgets/views/policy_dialogs.h"

namespace ballast {
namespace {

using Kind = Selection::Kind;

/// Gives `group` exactly `count` children, keeping those that it has.
void resizeGroup(QTreeWidgetItem* group, size_t count) {
  while (group->childCount() > static_cast<int>(count))
    delete group->child(group->childCount() - 1);
  while (group->childCount() < static_cast<int>(count)) group->addChild(new QTreeWidgetItem);
  group->setExpanded(true);
}

void label(QTreeWidgetItem* item, const QString& name, const QString& status, bool warns = false) {
  item->setText(0, name);
  item->setToolTip(0, asToolTip(name));
  item->setText(1, status);
  item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
  item->setForeground(1, warns ? Theme::current().warning : Theme::current().muted);
}

}  // namespace

ProjectTree::ProjectTree(Session& session) : session_(session), task_(new QTreeWidgetItem(this)) {
  setAccessibleName(tr("Project"));
  setProperty("role", "card");
  setColumnCount(2);
  setHeaderHidden(true);
  setIndentation(8);
  setRootIsDecorated(false);
  setItemsExpandable(false);
  setIconSize({12, 12});
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(0, QHeaderView::Stretch);
  header()->resizeSection(1, 112);

  agents_ = addGroup(tr("Agents"), tr("Add an agent"), makeAgentMenu());
  auto* sweepMenu = new QMenu(this);
  sweepMenu->addAction(tr("Mass and length"), this,
                       [this] { addSweep(session_, SweepKind::System); });
  sweepMenu->addAction(tr("Observation and action noise"), this,
                       [this] { addSweep(session_, SweepKind::Noise); });
  sweeps_ = addGroup(tr("Sweeps"), tr("Add a sweep"), sweepMenu);
  auto* transferMenu = new QMenu(this);
  transferMenu->addAction(tr("The selected sweep, on the other engine"), this,
                          [this] { addTransfer(session_); });
  transfers_ = addGroup(tr("Transfers"), tr("Add a transfer"), transferMenu);

  auto* studyMenu = new QMenu(this);
  for (const Vary& vary : usualVariations()) {
    studyMenu->addAction(tr("Vary the %1").arg(qt(vary.name)), this,
                         [this, vary] { addVariation(session_, vary); });
  }
  study_ = addGroup(tr("Study"), tr("Vary a setting"), studyMenu);

  connect(this, &QTreeWidget::currentItemChanged, this, &ProjectTree::choose);
  for (const auto signal :
       {&Session::projectChanged, &Session::resultsChanged, &Session::selectionChanged}) {
    connect(&session, signal, this, &ProjectTree::refresh);
  }
  refresh();
}

QMenu* ProjectTree::makeAgentMenu() {
  auto* menu = new QMenu(this);
  menu->setToolTipsVisible(true);
  int kind = 0;
  for (const Option& option : options(Robustness())) {
    const auto robustness = static_cast<Robustness>(kind++);
    menu->addAction(qt(option.label), this, [this, robustness] { addAgent(session_, robustness); })
        ->setToolTip(qt(option.help));
  }
  menu->addSeparator();
  menu->addAction(tr("Random baseline"), this, [this] { addRandomBaseline(session_); });
  menu->addAction(tr("Policy from a file…"), this, [this] { askAndImportPolicy(this, session_); });
  return menu;
}

QTreeWidgetItem* ProjectTree::addGroup(const QString& title, const QString& action, QMenu* menu) {
  auto* group = new QTreeWidgetItem(this);
  group->setFlags(Qt::NoItemFlags | Qt::ItemIsEnabled);
  group->setFirstColumnSpanned(true);
  auto* row = new QWidget;
  auto* layout = makeLayout<QHBoxLayout>(row, 0, 0);
  layout->setContentsMargins(4, 0, 0, 0);
  QToolButton* add = makeIconButton("add", action);
  add->setMenu(menu);
  add->setFixedSize(22, 20);
  layout->addWidget(makeLabel(title, "heading"), 1);
  layout->addWidget(add);
  setItemWidget(group, 0, row);
  return group;
}

QString ProjectTree::agentStatus(int agent) const {
  const Results& results = session_.results();
  int wanted = 0;
  int trained = 0;
  int failed = 0;
  bool outOfDate = false;
  for (int setup = 0; setup < std::ssize(results.setups()); ++setup) {
    if (results.setups()[setup].declared != agent || !results.setups()[setup].hasTraining())
      continue;
    outOfDate = outOfDate || session_.shown(setup, Piece::kTraining).outOfDate;
    wanted += results.project().seeds;
    failed += results.failedSeeds(setup);
    for (int repeat = 0; repeat < results.project().seeds; ++repeat)
      trained += results.has({setup, repeat}) ? 1 : 0;
  }
  if (wanted == 0) return tr("baseline");
  if (failed > 0) return tr("%1 of %2 failed").arg(failed).arg(wanted);
  if (trained == 0) return outOfDate ? outOfDateText() : tr("not trained");
  const bool imported = results.project().agents[agent].source == Agent::Source::File;
  return trained == wanted ? (imported ? tr("imported") : tr("trained"))
                           : tr("%1 of %2 done").arg(trained).arg(wanted);
}

void ProjectTree::refresh() {
  const QSignalBlocker quiet(this);
  const Project& project = session_.project();
  label(task_, qt(Task(project.task).spec().title),
        project.seeds == 1 ? tr("1 seed") : tr("%1 seeds").arg(project.seeds));
  QFont bold = font();
  bold.setWeight(QFont::DemiBold);
  task_->setFont(0, bold);

  resizeGroup(agents_, project.agents.size());
  for (int i = 0; i < agents_->childCount(); ++i) {
    const QString status = agentStatus(i);
    const QColor colour = agentColour(project.agents[i].source == Agent::Source::Random ? -1 : i);
    QTreeWidgetItem* item = agents_->child(i);
    label(item, qt(project.agents[i].name), status, status == outOfDateText());
    if (item->data(0, Qt::UserRole) != colour) item->setIcon(0, dotIcon(colour));
    item->setData(0, Qt::UserRole, colour);
  }
  resizeGroup(sweeps_, project.sweeps.size());
  for (int i = 0; i < sweeps_->childCount(); ++i) {
    const Sweep& sweep = project.sweeps[i];
    label(sweeps_->child(i), qt(sweep.name),
          QString("%1 × %2, %3")
              .arg(sweep.columns())
              .arg(sweep.rows())
              .arg(qt(optionOf(sweep.engine).label)));
  }
  resizeGroup(transfers_, project.transfers.size());
  for (int i = 0; i < transfers_->childCount(); ++i) {
    label(transfers_->child(i),
          qt(project.transfers[i].source + " → " + project.transfers[i].target), {});
    transfers_->child(i)->setFirstColumnSpanned(true);
  }

  resizeGroup(study_, project.study.size());
  for (int i = 0; i < study_->childCount(); ++i) {
    label(study_->child(i), qt(project.study[i].name),
          tr("%1 values").arg(levelsOf(project.study[i]).size()));
  }
  showSelection();
}

void ProjectTree::showSelection() {
  const Selection& selection = session_.selection();
  QTreeWidgetItem* chosen = task_;
  if (selection.kind == Kind::Vary) chosen = study_->child(selection.vary);
  if (selection.kind == Kind::Agent) chosen = agents_->child(selectedAgent(session_));
  if (selection.kind == Kind::Sweep) chosen = sweeps_->child(selection.sweep);
  if (selection.kind == Kind::Transfer) chosen = transfers_->child(selection.transfer);
  // The arrow keys pass over a group's heading, and must not be thrown back from it.
  const bool onHeading =
      currentItem() != nullptr && currentItem() != task_ && currentItem()->parent() == nullptr;
  if (currentItem() != chosen && !(onHeading && hasFocus())) setCurrentItem(chosen);
}

void ProjectTree::choose(QTreeWidgetItem* item) {
  if (item == nullptr || (item != task_ && item->parent() == nullptr)) return;
  const QTreeWidgetItem* group = item->parent();
  const int index = item == task_ ? 0 : group->indexOfChild(item);
  if (group == agents_)
    return session_.selectAgent(index, session_.selection().levels, Kind::Agent);
  session_.select([&](Selection& selection) {
    selection.kind = Kind::Task;
    if (group == sweeps_) {
      selection.kind = Kind::Sweep;
      if (std::exchange(selection.sweep, index) != index) selection.cell.reset();
    } else if (group == transfers_) {
      selection.kind = Kind::Transfer;
      selection.transfer = index;
    } else if (group == study_) {
      selection.kind = Kind::Vary;
      selection.vary = index;
    }
  });
}

void ProjectTree::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Delete)) return removeSelected(session_);
  QTreeWidget::keyPressEvent(event);
}

void ProjectTree::contextMenuEvent(QContextMenuEvent* event) {
  if (session_.selection().kind == Kind::Task) return;
  QMenu menu(this);
  menu.addAction(tr("Duplicate"), this, [this] { duplicateSelected(session_); });
  menu.addAction(tr("Remove"), this, [this] { removeSelected(session_); });
  menu.exec(event->globalPos());
}

}  // namespace ballast
