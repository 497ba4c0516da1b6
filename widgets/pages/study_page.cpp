#include "core/report/report_tables.h"
#include "widgets/model/edits.h"
#include "widgets/pages/page.h"

namespace ballast {
namespace {

/// What the seeds say: scores across the study, which differences hold, and the robustness score.
/// It shows current results only.
class StudyPage final : public Page {
 public:
  explicit StudyPage(Session& session) : Page(session) {
    view_->setItems({tr("Scores"), tr("Robustness score"), tr("Thesis's tables")}, 0);
    view_->setMinimumContentsLength(14);
    addControl({}, view_);
    connect(view_, &QComboBox::currentIndexChanged, this, [this] { scheduleRefresh(); });
    // A project that asks for the thesis's tables opens on them.
    connect(&session, &Session::projectChanged, this, [this] {
      const bool wanted = project().thesisTables;
      if (std::exchange(hadThesisTables_, wanted) != wanted)
        view_->setCurrentIndex(wanted ? kThesis : kScores);
    });
    setContent(makeSplitter(
        "study", Qt::Vertical,
        {{makeSplitter("studyTop", Qt::Horizontal, {{cards_[0], 41}, {cards_[1], 59}}), 52},
         {makeSplitter("studyBottom", Qt::Horizontal, {{cards_[2], 41}, {cards_[3], 59}}), 48}}));
  }

 private:
  enum View { kScores, kRobustness, kThesis };
  using Make = std::function<std::shared_ptr<const Figure>()>;

  const Results& results() const { return session().results(); }

  void fill(int card, const Make& make, const Card::Invitation& empty) {
    later([=, this] {
      cards_[card]->present(project().agents.empty() || project().sweeps.empty() ? nullptr : make(),
                            empty);
    });
  }

  Card::Invitation toRun(const QString& text) const {
    return invitation(text, tr("Train and test"), {}, true);
  }

  void refresh() override {
    showSweeps(sweep_);
    sweep_->setEnabled(view_->currentIndex() == kScores);
    const int view = view_->currentIndex();
    if (std::exchange(shownView_, view) != view) {
      for (const int card : {0, 2}) {
        static_cast<QSplitter*>(cards_[card]->parentWidget())
            ->setSizes(view == kThesis ? QList{5000, 5000} : QList{4100, 5900});
      }
    }
    if (view == kScores) showScores();
    if (view == kRobustness) showRobustness();
    if (view == kThesis) showThesis();
  }

  void showScores() {
    const int sweep = selection().sweep;
    const Card::Invitation vary = {tr("A study trains each agent at several values of a setting, "
                                      "and plots the score against it."),
                                   tr("Vary the spread"),
                                   [this] { addVariation(session(), usualVariations().front()); }};
    fill(
        0,
        [=, this]() -> std::shared_ptr<const Figure> {
          if (auto curves = studyCurves(results(), group(), sweep)) return curves;
          return project().study.empty() ? nullptr
                                         : sweepScores(session(), results().listed(group()), sweep);
        },
        project().study.empty() ? vary : toRun(tr("The score against the setting that varies.")));
    fill(
        1, [=, this] { return figureOf(studyTable(results(), group(), sweep)); },
        toRun(tr("Each set-up's statistics over its seeds.")));
    fill(
        2, [this] { return performanceProfiles(results()); },
        toScore(tr("How many runs reach each robustness score.")));
    fill(
        3, [=, this] { return figureOf(comparisonTable(results(), group(), sweep)); },
        toRun(tr("For two or more agents: which differences the seeds support.")));
  }

  Card::Invitation toScore(const QString& text) const {
    if (project().agents.empty() || results().setups().front().baseline >= 0) return toRun(text);
    return {text + "\n" + tr("It is measured from a random baseline."), tr("Add a random baseline"),
            [this] { addRandomBaseline(session()); }};
  }

  void showRobustness() {
    const Card::Invitation empty =
        toScore(tr("One number for each agent: 0 is random, and 1 is the task's reference."));
    fill(
        0, [this] { return scoreChart(results(), group()); }, empty);
    fill(
        1, [this] { return figureOf(scoreTable(results(), group())); }, empty);
    fill(
        2, [this] { return performanceProfiles(results()); }, empty);
    fill(
        3, [this] { return figureOf(overallTable(results())); }, empty);
  }

  void showThesis() {
    const Card::Invitation turnOn = {
        tr("Our results beside the thesis's published ones, for sweeps on its grids. File → New "
           "from example has its whole study."),
        tr("Compare with the thesis"), [this] {
          session().document().edit(tr("Compare with the thesis"),
                                    [](Project& project) { project.thesisTables = true; });
        }};
    const auto tables = std::make_shared<std::vector<TextTable>>(thesisTables(results()));
    for (int card = 0; card < std::ssize(cards_); ++card) {
      fill(
          card, [=] { return tables->empty() ? nullptr : figureOf((*tables)[card]); },
          tables->empty()
              ? turnOn
              : toRun(qt((*tables)[card].title) + tr(". It needs a sweep on the thesis's grid.")));
    }
  }

  ComboBox* sweep_ = makeSweepChoice();
  ComboBox* view_ = new ComboBox(tr("Summary"));
  std::array<Card*, 4> cards_ = {new Card(tr("Study")), new Card(tr("Statistics")),
                                 new Card(tr("Profiles")), new Card(tr("Comparison"))};
  int shownView_ = kScores;
  bool hadThesisTables_ = false;
};

}  // namespace

Page* makeStudyPage(Session& session) { return new StudyPage(session); }

}  // namespace ballast
