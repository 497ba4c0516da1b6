#include <QMenu>

#include "core/report/contenders.h"
#include "widgets/pages/page.h"

namespace ballast {
namespace {

constexpr size_t kMapsAtFirst = 6;

/// The agents' heat maps on one scale: side by side, or one minus another.
class RobustnessPage final : public Page {
 public:
  explicit RobustnessPage(Session& session) : Page(session) {
    mode_->setItems({tr("Side by side"), tr("Difference")}, 0);
    mode_->setMinimumContentsLength(10);
    for (ComboBox* box : {first_, second_}) box->setMinimumContentsLength(16);
    chooser_->setMenu(new QMenu(chooser_));
    connect(chooser_->menu(), &QMenu::aboutToShow, this, [this] { fillChooser(); });
    addControl({}, mode_);
    addControl({}, chooser_);
    for (QWidget* part : std::initializer_list<QWidget*>{first_, minus_, second_})
      maps_->addToHeader(part);
    for (ComboBox* box : {mode_, first_, second_}) {
      connect(box, &QComboBox::currentIndexChanged, this, [this] { scheduleRefresh(); });
    }
    setContent(makeSplitter(
        "robustness", Qt::Vertical,
        {{maps_, 57},
         {makeSplitter("robustnessBottom", Qt::Horizontal, {{makeSceneSlot(), 53}, {scores_, 47}}),
          43}}));
  }

 private:
  std::string nameOf(int setup) const { return nameInGroup(session().results(), setup); }

  /// The agents that the user has ticked, and by default the first few that learn.
  SetupList comparedAgents() const {
    const auto learns = [&](int setup) {
      return session().results().setups()[setup].hasTraining();
    };
    const SetupList variant = agents();
    // A study of one agent is about its variants.
    const bool allVariants = std::ranges::count_if(variant, learns) == 1;
    SetupList compared;
    for (const int setup : session().results().listed(group())) {
      const auto choice = ticked_.find(nameOf(setup));
      const bool usual = compared.size() < kMapsAtFirst && learns(setup) &&
                         (allVariants || std::ranges::count(variant, setup) > 0);
      if (choice == ticked_.end() ? usual : choice->second) compared.push_back(setup);
    }
    if (compared.empty() && !project().agents.empty()) compared.push_back(selection().setup);
    return compared;
  }

  void fillChooser() {
    chooser_->menu()->clear();
    const SetupList compared = comparedAgents();
    for (const int setup : session().results().listed(group())) {
      QAction* action = chooser_->menu()->addAction(asMenuText(qt(nameOf(setup))));
      action->setCheckable(true);
      action->setChecked(std::ranges::count(compared, setup) > 0);
      connect(action, &QAction::toggled, this, [this, name = nameOf(setup)](bool on) {
        ticked_[name] = on;
        scheduleRefresh();
      });
    }
  }

  void refresh() override {
    const SetupList agents = session().results().listed(group());
    const bool difference = mode_->currentIndex() == 1;
    QStringList names;
    for (const int setup : agents) names << qt(nameOf(setup));
    showSweeps(sweep_);
    first_->setItems(names, first_->count() > 1 ? first_->currentIndex() : 1);
    second_->setItems(names, second_->currentIndex());
    chooser_->setVisible(!difference);
    for (QWidget* part : std::initializer_list<QWidget*>{first_, minus_, second_})
      part->setVisible(difference);

    const int sweep = selection().sweep;
    const Card::Invitation run = invitation(tr("Each agent's return in every cell of the sweep."),
                                            tr("Run this sweep"), {.sweeps = {sweep}}, true);
    if (agents.empty() || project().sweeps.empty()) {
      for (Card* card : {maps_, scores_}) card->present(nullptr, run);
      return;
    }
    later([=, this] {
      maps_->present(difference ? differenceMap(session(), agents[first_->currentIndex()],
                                                agents[second_->currentIndex()], sweep)
                                : sweepMaps(session(), comparedAgents(), sweep),
                     run, playingCell());
    });
    later([=, this] {
      if (project().sweeps[sweep].rows() == 1 && project().sweeps[sweep].columns() > 1) {
        return scores_->present(sweepProfile(session(), agents, sweep), run);
      }
      scores_->present(sweepScores(session(), agents, sweep), run);
    });
  }

  ComboBox* sweep_ = makeSweepChoice();
  ComboBox* mode_ = new ComboBox(tr("View"));
  QPushButton* chooser_ = new QPushButton(tr("Agents"));
  ComboBox* first_ = new ComboBox(tr("First agent"));
  QLabel* minus_ = makeLabel("−");
  ComboBox* second_ = new ComboBox(tr("Second agent"));
  Card* maps_ = makeMapCard(tr("Heat maps"));
  Card* scores_ = new Card(tr("Scores"));
  std::map<std::string, bool> ticked_;
};

}  // namespace

Page* makeRobustnessPage(Session& session) { return new RobustnessPage(session); }

}  // namespace ballast
