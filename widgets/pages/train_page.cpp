#include "widgets/pages/page.h"

namespace ballast {
namespace {

/// One agent at work: live in the scene and on its heat map, among the others' curves and scores.
class TrainPage final : public Page {
 public:
  explicit TrainPage(Session& session) : Page(session) {
    auto* trainOne = new QPushButton(tr("Train this agent"));
    trainOne->setObjectName("trainOne");
    connect(trainOne, &QPushButton::clicked, this, [this] {
      if (project().agents.empty()) return;
      const std::string& name = this->session().results().setups()[selection().setup].agent.name;
      this->session().run(tr("Train %1").arg(qt(name)), {.setups = {selection().setup}});
    });
    addControl({}, trainOne);
    setContent(makeSplitter(
        "train", Qt::Vertical,
        {{makeSplitter("trainTop", Qt::Horizontal, {{makeSceneSlot(), 53}, {map_, 47}}), 59},
         {makeSplitter("trainBottom", Qt::Horizontal, {{curves_, 53}, {scores_, 47}}), 41}}));
  }

 private:
  void refresh() override {
    showSweeps(sweep_);
    const SetupList agents = this->agents();
    const bool hasMap = !agents.empty() && !project().sweeps.empty();
    const int sweep = selection().sweep;
    later([=, this] {
      map_->present(hasMap ? sweepMaps(session(), {selection().setup}, sweep) : nullptr,
                    invitation({}, {}, {}, true), playingCell());
    });
    later([=, this] {
      curves_->present(
          learningCurves(session(), agents),
          invitation(tr("Each agent's return, as it learns."), tr("Train and test"), {}, false));
    });
    later([=, this] {
      scores_->present(hasMap ? sweepScores(session(), agents, sweep) : nullptr,
                       invitation(tr("Each agent's mean over the whole sweep."),
                                  tr("Run this sweep"), {.sweeps = {sweep}}, true));
    });
  }

  ComboBox* sweep_ = makeSweepChoice();
  Card* map_ = makeMapCard(tr("Heat map"));
  Card* curves_ = new Card(tr("Learning curves"));
  Card* scores_ = new Card(tr("Scores"));
};

}  // namespace

Page* makeTrainPage(Session& session) { return new TrainPage(session); }

}  // namespace ballast
