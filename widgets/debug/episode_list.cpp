#include <QVBoxLayout>

#include "widgets/debug/debug_panels.h"
#include "widgets/style/controls.h"
#include "widgets/views/table_view.h"

namespace ballast {
namespace {

constexpr size_t kMostListed = 200;

class EpisodeList final : public QFrame {
 public:
  explicit EpisodeList(Debugger& debugger) : debugger_(debugger) {
    setProperty("role", "card");
    table_->setObjectName("episodes");
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    auto* layout = makeLayout<QVBoxLayout>(this, 0, 2);
    layout->setContentsMargins(10, 8, 4, 6);
    layout->addWidget(title_);
    layout->addWidget(table_, 1);
    layout->addWidget(summary_);
    connect(&debugger, &Debugger::episodesListed, this, [this] { fill(); });
    connect(table_, &QTableWidget::currentCellChanged, this, [this](int row) {
      if (row >= 0 && row < std::ssize(debugger_.episodes()))
        debugger_.showEpisode(debugger_.episodes()[row].number);
    });
    fill();
  }

 private:
  void fill() {
    const std::vector<ScoredEpisode>& episodes = debugger_.episodes();
    TextTable text = {.title = "Episodes", .header = {"No.", "Return", "Steps"}};
    for (const ScoredEpisode& episode :
         std::span(episodes).first(std::min(episodes.size(), kMostListed))) {
      text.rows.push_back({std::to_string(episode.number), returnText(episode.score),
                           std::to_string(episode.steps)});
    }
    const QSignalBlocker quiet(table_);
    table_->setFigure(TableFigure(text));
    title_->setFullText(tr("Episodes, worst first"));
    summary_->setText(episodes.empty() ? QString() : summary());
    for (int row = 0; row < table_->rowCount(); ++row) {
      for (int column = 0; column < table_->columnCount(); ++column) {
        table_->item(row, column)
            ->setToolTip(asToolTip(tr("It ended as %1.").arg(qt(episodes[row].ending))));
      }
      if (debugger_.recording() != nullptr &&
          episodes[row].number == debugger_.recording()->script().episode)
        table_->selectRow(row);
    }
  }

  /// How many succeed, and how most of the others end.
  QString summary() const {
    std::map<std::string, int> endings;
    int successes = 0;
    for (const ScoredEpisode& episode : debugger_.episodes()) {
      ++(debugger_.setup().task->succeeds(episode.score) ? successes : endings[episode.ending]);
    }
    QString count = tr("%1 of %2 succeed.").arg(successes).arg(debugger_.episodes().size());
    if (endings.empty()) return count;
    const auto& commonest =
        *std::ranges::max_element(endings, {}, [](const auto& entry) { return entry.second; });
    return tr("%1 In %2, %3.").arg(count).arg(commonest.second).arg(qt(commonest.first));
  }

  Debugger& debugger_;
  ElidedLabel* title_ = new ElidedLabel("title");
  TableView* table_ = new TableView;
  QLabel* summary_ = makeNote({});
};

}  // namespace

QWidget* makeEpisodeList(Debugger& debugger) { return new EpisodeList(debugger); }

}  // namespace ballast
