#include <QMenu>
#include <QMouseEvent>
#include <QStackedWidget>
#include <QTabBar>

#include "core/project/harden.h"
#include "widgets/debug/debug_panels.h"
#include "widgets/debug/episode_figure.h"
#include "widgets/debug/inside_figures.h"
#include "widgets/debug/replay_panel.h"
#include "widgets/debug/tornado_picker.h"
#include "widgets/model/edits.h"
#include "widgets/pages/page.h"
#include "widgets/views/dialogs.h"
#include "widgets/views/policy_dialogs.h"

namespace ballast {
namespace {

enum View { kEpisode, kInside, kBreaking, kHarden };

/// From a cell of the heat map to the cause of its score, and to a cure.
class DebugPage final : public Page {
 public:
  explicit DebugPage(Session& session) : Page(session), debugger_(session) {
    debugger_.setParent(this);
    build();
    addControl({}, seed_);
    signals_->plainView()->installEventFilter(this);
    signals_->plainView()->setOverlay([this](QPainter& painter) { drawCursor(painter); });
    action_->addToHeader(motor_);
    for (QPushButton* button : {watch_, hardenToCell_}) button->setProperty("role", "small");
    hardenToCell_->setObjectName("hardenToCell");
    hardenToCell_->setToolTip(asToolTip(
        tr("Train on over the range from the nominal system to this cell, and no further.")));
    map_->addToHeader(hardenToCell_);
    connect(hardenToCell_, &QPushButton::clicked, this, [this] { harden(selection().cell); });
    nearest_->addToHeader(watch_);
    connect(watch_, &QPushButton::clicked, this, [this] {
      const BreakingPoints* found = breakingPoints();
      if (found != nullptr && found->nearest) debugger_.visit(found->nearest->values);
    });

    // The maps inside the policy take longer than a frame of the scene, so they follow less often.
    insideTimer_.setSingleShot(true);
    insideTimer_.setInterval(120);
    connect(&insideTimer_, &QTimer::timeout, this, [this] { showInside(); });
    connect(motor_, &QComboBox::currentIndexChanged, this, [this] { showInside(); });
    connect(&debugger_, &Debugger::recordingChanged, this, [this] { showRecording(); });
    connect(&debugger_, &Debugger::cursorMoved, this, [this] {
      signals_->plainView()->update();
      if (!insideTimer_.isActive()) insideTimer_.start();
    });
  }

 protected:
  /// Dragging over the episode's plots scrubs it.
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr || mouse->buttons() != Qt::LeftButton || debugger_.recording() == nullptr)
      return false;
    if (const auto* plots = dynamic_cast<const EpisodeFigure*>(signals_->figure())) {
      const Plot frame = plots->frame(signals_->plainView()->figureArea());
      replay_->setPlaying(false);
      debugger_.moveCursor(std::round(frame.xValueAt(mouse->position().x())));
    }
    return false;
  }

 private:
  void build() {
    const auto across = [](const char* name, const std::vector<std::pair<QWidget*, int>>& parts) {
      return makeSplitter(name, Qt::Horizontal, parts);
    };
    views_->addWidget(
        across("debugEpisode", {{signals_, 73}, {makeHandsOnPanel(debugger_, session()), 27}}));
    views_->addWidget(across("debugInside", {{action_, 33}, {value_, 33}, {fan_, 34}}));
    views_->addWidget(across("debugBreaking", {{tornado_, 68}, {nearest_, 32}}));
    views_->addWidget(across("debugHarden", {{beforeAfter_, 64}, {gain_, 36}}));
    auto* lower = new QWidget;
    auto* column = makeLayout<QVBoxLayout>(lower, 0, 4);
    column->addLayout(makeViewBar());
    column->addWidget(views_, 1);
    setContent(makeSplitter(
        "debug", Qt::Vertical,
        {{across("debugTop", {{map_, 41}, {makeEpisodeList(debugger_), 19}, {replay_, 40}}), 48},
         {lower, 52}}));
  }

  QLayout* makeViewBar() {
    tabs_->setObjectName("debugViews");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    for (const QString& title :
         {tr("Episode"), tr("Inside the policy"), tr("Breaking points"), tr("Hardened")})
      tabs_->addTab(title);
    connect(tabs_, &QTabBar::currentChanged, this, [this](int view) {
      views_->setCurrentIndex(view);
      showRecording();
      scheduleRefresh();
    });
    auto* bar = makeLayout<QHBoxLayout>(nullptr, 0, 6);
    bar->addWidget(tabs_);
    bar->addStretch();
    for (ComboBox* box : variables_) {
      box->setMinimumContentsLength(11);
      connect(box, &QComboBox::currentIndexChanged, this, [this] {
        debugger_.chooseVariables({variables_[0]->currentIndex(), variables_[1]->currentIndex()});
      });
      bar->addWidget(box);
    }
    auto* hardenButton = new QPushButton(tr("Harden"));
    hardenButton->setObjectName("harden");
    hardenButton->setToolTip(
        asToolTip(tr("Train on from this policy, over a range that reaches the cells where it "
                     "fails. The original is kept.")));
    connect(hardenButton, &QPushButton::clicked, this, [this] { harden(); });
    auto* exportButton = new QPushButton(tr("Export policy"));
    exportButton->setMenu(new QMenu(exportButton));
    addExportActions(exportButton->menu(), this, session());
    bar->addWidget(hardenButton);
    bar->addWidget(exportButton);
    return bar;
  }

  void harden(std::optional<int> cell = {}) {
    if (attempt(this, tr("The policy was not hardened"), [&] { hardenSelected(session(), cell); }))
      tabs_->setCurrentIndex(kHarden);
  }

  const BreakingPoints* breakingPoints() const {
    return project().agents.empty()
               ? nullptr
               : session().results().breakingPoints(selection().setup, selection().repeat);
  }

  bool isOnAFailingCell() const {
    const std::optional<int> cell = selection().cell;
    return cell && !project().agents.empty() &&
           session()
                   .results()
                   .successRate(selection().setup, selection().sweep, *cell)
                   .value_or(1) < project().breaking.rate;
  }

  void refresh() override {
    debugger_.follow();
    showSweeps(sweep_);
    seed_->refresh();
    hardenToCell_->setVisible(isOnAFailingCell());
    const bool hasMap = !project().agents.empty() && !project().sweeps.empty();
    later([=, this] {
      map_->present(hasMap ? sweepMaps(session(), {selection().setup}, selection().sweep) : nullptr,
                    invitation({}, {}, {}, true), playingCell());
    });
    if (debugger_.recording() == nullptr) showRecording();
    if (tabs_->currentIndex() == kBreaking) later([this] { showBreakingPoints(); });
    if (tabs_->currentIndex() == kHarden) later([this] { showHardening(); });
  }

  Card::Invitation noPolicy() const {
    if (!debugger_.problem().isEmpty()) return {debugger_.problem()};
    return invitation(
        tr("An episode of the selected agent. Drop a policy file on the window to debug your own."),
        tr("Train this agent"), {.setups = {selection().setup}}, false);
  }

  void showRecording() {
    const Recording* recording = debugger_.recording();
    QStringList names;
    if (recording != nullptr) {
      for (const Parameter& variable : stateVariables(*recording->frames()[0].model))
        names << qt(variable.label);
    }
    for (size_t i = 0; i < variables_.size(); ++i) {
      variables_[i]->setItems(names, debugger_.variables()[i]);
      variables_[i]->setVisible(recording != nullptr && tabs_->currentIndex() <= kInside);
    }
    if (tabs_->currentIndex() == kEpisode)
      signals_->present(recording != nullptr ? std::make_shared<EpisodeFigure>(debugger_) : nullptr,
                        noPolicy());
    showInside();
  }

  void drawCursor(QPainter& painter) const {
    const auto* plots = dynamic_cast<const EpisodeFigure*>(signals_->figure());
    if (plots == nullptr) return;
    const Plot frame = plots->frame(signals_->plainView()->figureArea());
    painter.setPen(QPen(QColor(0xff5a1f), 1.5));
    painter.drawLine(frame.at(debugger_.cursor(), 0), frame.at(debugger_.cursor(), 1));
  }

  void showInside() {
    if (tabs_->currentIndex() != kInside) return;
    const Recording* recording = debugger_.recording();
    QStringList motors;
    for (int i = 0; recording != nullptr && i < recording->task().actionSpace().width(); ++i) {
      motors << qt(
          labelFromName(recording->frames()[0].model->links[recording->task().motors()[i]].name));
    }
    motor_->setItems(motors, motor_->currentIndex());
    motor_->setVisible(motors.size() > 1);
    try {
      if (recording == nullptr) {
        for (Card* card : {action_, value_, fan_}) card->present(nullptr, noPolicy());
        return;
      }
      action_->present(actionMap(debugger_, motor_->currentIndex()),
                       {tr("A random baseline has nothing inside.")});
      value_->present(valueMap(debugger_), {tr("This policy came without a critic.")});
      fan_->present(fanFigure(debugger_), {});
    } catch (const std::exception& error) {
      action_->present(nullptr, {error.what()});
    }
  }

  void showBreakingPoints() {
    const BreakingPoints* found = breakingPoints();
    Card::Invitation search =
        invitation(tr("How far each parameter can move before the policy fails."),
                   tr("Find the breaking points"), {}, false);
    if (!project().agents.empty() && search.action)
      search.action = [this] { findBreakingPoints(session()); };
    if (found != nullptr)
      search = {
          tr("The policy fails on the nominal model already: %1 % of its episodes succeed there.")
              .arg(qRound(100 * found->nominalSuccess))};
    tornado_->present(found != nullptr
                          ? tornadoOf(session().results(), selection().setup, selection().repeat)
                          : nullptr,
                      search);
    nearest_->present(found != nullptr ? nearestFailureTable(session().results(), selection().setup,
                                                             selection().repeat)
                                       : nullptr,
                      {found != nullptr && !found->points.empty()
                           ? tr("The search found no failure within its reach.")
                           : tr("The nearest failure, with all parameters moving together.")});
    watch_->setVisible(nearest_->figure() != nullptr);
  }

  /// The selected agent if it continues another, or else the last that continues it.
  std::optional<int> hardenedSetup() const {
    const Results& results = session().results();
    std::optional<int> found;
    for (const int setup : results.listed()) {
      if (setup == selection().setup && results.setups()[setup].parent >= 0) return setup;
      if (results.setups()[setup].parent == selection().setup) found = setup;
    }
    return found;
  }

  void showHardening() {
    const auto setup = hardenedSetup();
    if (!setup || project().sweeps.empty()) {
      beforeAfter_->present(nullptr, {tr("Hardening trains on from the policy, over a range that "
                                         "reaches the cells where it fails."),
                                      tr("Harden"), [this] { harden(); }});
      return gain_->present(nullptr, {tr("What it gains, and what it costs on the nominal task.")});
    }
    const int fresh = project().findSweep(freshSweepName(project().sweeps[selection().sweep].name));
    const int sweep = fresh < 0 ? selection().sweep : fresh;
    const int original = session().results().setups()[*setup].parent;
    const Card::Invitation run =
        invitation(tr("The two policies, side by side."), tr("Train and test"),
                   {.setups = {original, *setup}}, true);
    beforeAfter_->present(sweepMaps(session(), {original, *setup}, sweep), run, playingCell());
    gain_->present(
        fresh < 0 ? nullptr : hardeningTable(session().results(), *setup, fresh),
        fresh < 0 ? Card::Invitation{tr("Choose the sweep that it was hardened on.")} : run);
  }

  Debugger debugger_;
  ReplayPanel* replay_ = new ReplayPanel(debugger_);
  QTimer insideTimer_;
  ComboBox* sweep_ = makeSweepChoice();
  SeedChoice* seed_ = new SeedChoice(session());
  QTabBar* tabs_ = new QTabBar;
  QStackedWidget* views_ = new QStackedWidget;
  std::array<ComboBox*, 2> variables_ = {new ComboBox(tr("First state variable")),
                                         new ComboBox(tr("Second state variable"))};
  ComboBox* motor_ = new ComboBox(tr("Motor"));
  QPushButton* hardenToCell_ = new QPushButton(tr("Harden to here"));
  QPushButton* watch_ = new QPushButton(tr("Watch"));
  Card* map_ = makeMapCard(tr("Debug map"));
  Card* signals_ = new Card(tr("Episode"));
  Card* action_ = new Card(tr("Action"));
  Card* value_ = new Card(tr("Value"));
  Card* fan_ = new Card(tr("Next states"));
  Card* tornado_ = new Card(tr("Breaking points"));
  Card* nearest_ = new Card(tr("Nearest failure"));
  Card* beforeAfter_ = makeMapCard(tr("Hardened maps"));
  Card* gain_ = new Card(tr("Gain and cost"));
  TornadoPicker picker_{*tornado_, debugger_};
};

}  // namespace

Page* makeDebugPage(Session& session) { return new DebugPage(session); }

}  // namespace ballast
