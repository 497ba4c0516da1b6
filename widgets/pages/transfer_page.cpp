#include "core/report/report_tables.h"
#include "widgets/model/edits.h"
#include "widgets/pages/page.h"

namespace ballast {
namespace {

/// How much of each agent's score survives the move from one sweep to another.
class TransferPage final : public Page {
 public:
  explicit TransferPage(Session& session) : Page(session) {
    transfer_->setMinimumContentsLength(20);
    addControl({}, transfer_);
    mode_->setItems({tr("As it arrives"), tr("Learning on")}, 0);
    mode_->setMinimumContentsLength(10);
    addControl({}, mode_);
    connect(mode_, &QComboBox::currentIndexChanged, this, [this] { scheduleRefresh(); });
    connect(transfer_, &QComboBox::currentIndexChanged, this, [this](int transfer) {
      this->session().select([&](Selection& selection) { selection.transfer = transfer; });
    });
    setContent(makeSplitter(
        "transfer", Qt::Vertical,
        {{makeSplitter("transferTop", Qt::Horizontal, {{chart_, 50}, {table_, 50}}), 42},
         {makeSplitter("transferBottom", Qt::Horizontal, {{maps_, 62}, {makeSceneSlot(), 38}}),
          58}}));
  }

 private:
  void refresh() override {
    QStringList names;
    for (const Transfer& transfer : project().transfers)
      names << qt(transfer.source + " → " + transfer.target);
    transfer_->setItems(names, selection().transfer);
    if (project().transfers.empty() || project().agents.empty()) {
      const Card::Invitation add = {tr("A transfer runs a sweep on the other simulator, and shows "
                                       "how much of each score survives."),
                                    tr("Add a transfer"), [this] { addTransfer(session()); }};
      for (Card* card : {chart_, table_, maps_}) {
        card->present(nullptr, project().agents.empty() ? invitation({}, {}, {}, false) : add);
      }
      return;
    }

    const SetupList agents = this->agents();
    const Transfer transfer = project().transfers[selection().transfer];
    const Card::Invitation run = invitation(
        tr("Each agent's score before and after the move."), tr("Run both sweeps"),
        {.sweeps = {project().findSweep(transfer.source), project().findSweep(transfer.target)}},
        true);
    if (mode_->currentIndex() == 1) {
      showRace(agents, transfer.learn > 0 ? run : offerRace());
    } else {
      later([=, this] { chart_->present(transferChart(session(), agents, transfer), run); });
      later([=, this] { table_->present(transferTable(session(), agents, transfer), run); });
    }
    later([=, this] {
      maps_->present(transferMaps(session(), selection().setup, transfer), run, playingCell());
    });
  }

  void showRace(const SetupList& agents, const Card::Invitation& empty) {
    const int transfer = selection().transfer;
    later([=, this] {
      chart_->present(raceCurves(session().results(), selection().setup, transfer), empty);
    });
    later([=, this] {
      table_->present(figureOf(raceTable(session().results(), agents, transfer)), empty);
    });
  }

  Card::Invitation offerRace() {
    return {tr("Each policy can learn on in the target engine, beside one that starts there from "
               "nothing."),
            tr("Learn on for 20 iterations"), [this] {
              const auto learnOn = [&](Project& project) {
                project.transfers[selection().transfer].learn = 20;
              };
              if (session().document().edit(tr("Learn on"), learnOn)) session().run(tr("Learn on"));
            }};
  }

  ComboBox* mode_ = new ComboBox(tr("Stage"));
  ComboBox* transfer_ = new ComboBox(tr("Transfer"));
  Card* chart_ = new Card(tr("Transfer"));
  Card* table_ = new Card(tr("Transfer ratios"));
  Card* maps_ = makeMapCard(tr("Before and after"));
};

}  // namespace

Page* makeTransferPage(Session& session) { return new TransferPage(session); }

}  // namespace ballast
