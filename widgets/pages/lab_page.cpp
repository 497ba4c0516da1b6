#include <QMouseEvent>
#include <QScrollArea>

#include "core/base/files.h"
#include "core/tabular/mdp_csv.h"
#include "widgets/lab/board.h"
#include "widgets/lab/lab_form.h"
#include "widgets/lab/nature_figure.h"
#include "widgets/lab/radius_bar.h"
#include "widgets/model/edits.h"
#include "widgets/pages/page.h"
#include "widgets/views/dialogs.h"

namespace ballast {
namespace {

/// Robust MDPs, live: the two solutions, nature's move in one state, and an experiment.
class LabPage final : public Page {
 public:
  explicit LabPage(Session& session)
      : Page(session),
        model_(session),
        form_(new LabForm(session)),
        bar_(new RadiusBar(session, model_)) {
    addFileButtons();
    nature_->addToHeader(action_);
    boardView_->setFocusPolicy(Qt::StrongFocus);
    boardView_->installEventFilter(this);
    auto* top = new QWidget;
    auto* column = makeLayout<QVBoxLayout>(top, 0, 8);
    column->addWidget(bar_);
    column->addWidget(board_, 1);
    QSplitter* right = makeSplitter(
        "labRight", Qt::Vertical,
        {{top, 57},
         {makeSplitter("labBottom", Qt::Horizontal, {{nature_, 52}, {experiment_, 48}}), 43}});
    setContent(makeSplitter("lab", Qt::Horizontal, {{makeSettings(), 20}, {right, 80}}));

    // An experiment takes longer than a solution, so it waits until the slider rests.
    rest_.setSingleShot(true);
    rest_.setInterval(200);
    connect(&rest_, &QTimer::timeout, this, [this] { startExperiment(); });
    connect(form_, &LabForm::experimentChosen, this, [this] { scheduleRefresh(); });
    connect(action_, &QComboBox::activated, this, [this](int action) {
      chosenAction_ = action;
      showNature();
    });
    connect(&model_, &LabModel::changed, this, [this] { showSolution(); });
    connect(&model_, &LabModel::failed, this, [this](const QString& reason) { refuse(reason); });
    connect(&session.document(), &Document::refused, this,
            [this](const QString& reason) { refuse(reason); });
    connect(&session, &Session::projectChanged, this, [this] {
      refusal_->hide();
      if (isVisible()) model_.update();
    });
  }
  LabPage(const LabPage&) = delete;
  LabPage& operator=(const LabPage&) = delete;
  ~LabPage() override { experimentStop_.request_stop(); }

  bool standsAlone() const override { return true; }

 protected:
  bool eventFilter(QObject* /*boardView*/, QEvent* event) override {
    if (!shown_) return false;
    if (event->type() == QEvent::KeyPress) return pressKey(static_cast<QKeyEvent*>(event)->key());
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseMove)
      return false;
    const auto* mouse = static_cast<QMouseEvent*>(event);
    if (mouse->buttons() != Qt::LeftButton) return false;
    if (event->type() == QEvent::MouseButtonPress) stroke_ = session().document().newGesture();
    if (const auto state = shown_->stateAt(boardView_->figureArea(), mouse->position()))
      touch(*state);
    return false;
  }

 private:
  QWidget* makeSettings() {
    auto* panel = new QFrame;
    panel->setProperty("role", "card");
    panel->setObjectName("Lab settings");
    panel->setMinimumWidth(326);
    refusal_->setWordWrap(true);
    refusal_->setObjectName("refusal");
    refusal_->hide();
    QScrollArea* scroll = makeScrollArea();
    showIn(scroll, form_);
    auto* layout = makeLayout<QVBoxLayout>(panel, 1, 4);
    layout->setContentsMargins(1, 8, 1, 1);
    layout->addWidget(refusal_);
    layout->addWidget(scroll, 1);
    return panel;
  }

  void addFileButtons() {
    auto* import = new QPushButton(tr("Import an MDP…"));
    auto* save = new QPushButton(tr("Export this MDP…"));
    import->setObjectName("importMdp");
    save->setObjectName("exportMdp");
    addControl({}, import);
    addControl({}, save);
    connect(import, &QPushButton::clicked, this, [this] {
      if (const auto file =
              askFileToOpen(this, tr("Import an MDP"), tr("Table (*.csv *.tsv *.txt)")))
        importMdp(session(), *file);
    });
    connect(save, &QPushButton::clicked, this, [this] {
      const auto file = askFileToSave(this, tr("Export the MDP"),
                                      qt(optionOf(project().lab.problem).name), "csv");
      if (file)
        attempt(this, tr("The MDP was not exported"),
                [&] { writeFile(*file, mdpCsv(problemOf(project().lab).mdp)); });
    });
  }

  void refuse(const QString& reason) {
    if (!isVisible()) return;
    refusal_->setText(reason);
    refusal_->show();
  }

  void refresh() override {
    form_->refresh();
    bar_->refresh();
    model_.update();
    if (asked_ == std::tuple(project().lab, form_->experiment(), project().seed)) return;
    asked_ = {project().lab, form_->experiment(), project().seed};
    experimentStop_.request_stop();
    experiment_->markOutOfDate();
    rest_.start();
  }

  void startExperiment() {
    if (!model_.isCurrent()) board_->markOutOfDate();
    experimentStop_ = {};
    const auto result = std::make_shared<ExperimentResult>();
    const std::stop_token stop = experimentStop_.get_token();
    session().background().run(
        [result, stop, lab = project().lab, kind = form_->experiment(), seed = project().seed] {
          *result = runExperiment(kind, lab, seed, stop);
        },
        [this, result, stop](const QString& error) {
          if (stop.stop_requested()) return;  // also once this page is gone
          experiment_->present(result->chart, {error + result->note});
          if (result->chart) experiment_->setFootnote(result->note);
        });
  }

  void showSolution() {
    const std::shared_ptr<const Solved>& solved = model_.solved();
    if (!solved) return;
    const Problem& problem = *solved->problem;
    if (!shown_ || shown_->solved->settings.problem != solved->settings.problem ||
        shown_->problem().mdp.stateCount() != problem.mdp.stateCount()) {
      // On a grid, beside the way rather than at its start, where there is something to see.
      const int aside = problem.grid
                            ? problem.start - problem.grid->width() + problem.grid->width() / 3
                            : problem.start;
      state_ = aside >= 0 && aside < problem.mdp.stateCount() ? aside : problem.start;
      chosenAction_.reset();
    }
    shown_ = std::make_shared<Board>(solved, state_);
    board_->present(shown_, {});
    showNature();
  }

  void showNature() {
    const Solved& solved = *shown_->solved;
    const Mdp& mdp = solved.problem->mdp;
    action_->setHidden(mdp.isTerminal(state_));
    if (mdp.isTerminal(state_)) {
      return nature_->present(nullptr, {tr("Nothing is decided here. Click another state to see "
                                           "how nature moves its probabilities.")});
    }
    // At first the nominal action, since nature's answer to it is the reason for any change.
    const int first = mdp.firstPair[state_];
    const int action = std::min(
        chosenAction_.value_or(likeliestPair(mdp, solved.nominal.solution.policy, state_) - first),
        mdp.actionCount(state_) - 1);
    QStringList names;
    for (int pair = first; pair < mdp.firstPair[state_ + 1]; ++pair)
      names << qt(solved.problem->actionName(pair));
    action_->setItems(names, action);
    nature_->present(std::make_shared<NatureFigure>(solved, state_, first + action), {});
  }

  void select(int state) {
    if (std::exchange(state_, state) == state) return;
    chosenAction_.reset();
    showSolution();
  }

  void touch(int state) {
    const auto brush = form_->brush();
    if (!brush || !shown_->problem().grid) return select(state);
    session().document().edit(
        tr("Paint the grid"),
        [&](Project& project) {
          GridWorld& grid = project.lab.grid;
          if (state < grid.width() * grid.height()) grid.paint(state, *brush);
        },
        stroke_);
  }

  bool pressKey(int key) {
    const int row = shown_->isGraph() ? 1 : shown_->columns();
    const std::map<int, int> moves = {
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -row}, {Qt::Key_Down, row}};
    if (key == Qt::Key_Space || key == Qt::Key_Return) {
      stroke_ = 0;
      touch(state_);
    } else if (moves.contains(key)) {
      const int next = state_ + moves.at(key);
      if (next >= 0 && next < shown_->problem().mdp.stateCount()) select(next);
    } else {
      return false;
    }
    return true;
  }

  LabModel model_;
  LabForm* form_;
  RadiusBar* bar_;
  Card* board_ = new Card(tr("Values and policies"));
  FigureView* boardView_ = board_->plainView();
  Card* nature_ = new Card(tr("Nature's move"));
  Card* experiment_ = new Card(tr("Experiment"));
  ComboBox* action_ = new ComboBox(tr("Action"));
  QLabel* refusal_ = makeLabel({}, "error");

  std::shared_ptr<const Board> shown_;
  int state_ = 0;
  std::optional<int> chosenAction_;
  int stroke_ = 0;
  QTimer rest_;
  std::optional<std::tuple<LabSettings, Experiment, int>> asked_;
  std::stop_source experimentStop_;
};

}  // namespace

Page* makeLabPage(Session& session) { return new LabPage(session); }

}  // namespace ballast
