// The curves, interval charts and tables of result_figures.h.
#include <QObject>

#include "core/project/tables.h"
#include "core/report/contenders.h"
#include "widgets/figures/result_figures.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

/// The mean and deviation at each iteration, over the trainings that have come that far.
std::vector<LineChart::Point> meanCurve(const std::vector<const Training*>& trainings) {
  size_t longest = 0;
  for (const Training* training : trainings) longest = std::max(longest, training->curve.size());
  std::vector<LineChart::Point> points;
  std::vector<double> scores;
  for (size_t i = 0; i < longest; ++i) {
    scores.clear();
    double steps = 0;
    for (const Training* training : trainings) {
      if (i >= training->curve.size()) continue;
      steps = static_cast<double>(training->curve[i].steps);
      if (const auto& score = training->curve[i].score) scores.push_back(*score);
    }
    if (scores.empty()) continue;
    const Estimate estimate = estimateOf(scores);
    points.push_back({.x = steps, .y = estimate.mean, .seeds = estimate.seeds});
    if (const auto& deviation = estimate.deviation) {
      points.back().band = Range{estimate.mean - *deviation, estimate.mean + *deviation};
    }
  }
  return points;
}

std::vector<const Training*> finishedTrainings(const Results& results, int setup) {
  std::vector<const Training*> trainings;
  for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
    if (const Training* training = results.training(setup, repeat)) trainings.push_back(training);
  }
  return trainings;
}

void labelSteps(LineChart& chart, double steps) {
  chart.xUnit = steps > 2e6 ? 1e6 : 1e3;
  chart.xTitle = steps > 2e6 ? QObject::tr("Steps (millions)") : QObject::tr("Steps (thousands)");
  chart.xColumn = "steps";
  chart.yTitle = QObject::tr("Return");
}

LineChart::Curve curveOf(const ResultSource& source, int setup) {
  const Results& results = source.results();
  LineChart::Curve curve = {qt(nameInGroup(results, setup)), colourOf(results, setup)};
  std::vector<const Training*> trainings;
  for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
    if (const Training* training = source.trainingSoFar(setup, repeat))
      trainings.push_back(training);
  }
  const Shown old = source.shown(setup, Piece::kTraining);
  curve.outOfDate = trainings.empty() && old.outOfDate;
  if (curve.outOfDate) trainings = finishedTrainings(*old.results, old.setup);
  curve.points = meanCurve(trainings);
  return curve;
}

struct TransferRow {
  int setup;
  TransferResult result;
  bool outOfDate;
};

std::vector<TransferRow> transferRows(const ResultSource& source, const SetupList& setups,
                                      const Transfer& transfer) {
  const Project& project = source.results().project();
  std::vector<TransferRow> rows;
  for (const int setup : setups) {
    // Both sweeps must come from the same state of the project, whether today's or an older one.
    for (const std::string& name : {transfer.target, transfer.source}) {
      const Shown shown = source.shown(setup, project.findSweep(name));
      if (const auto result = transferResult(*shown.results, shown.setup, transfer)) {
        rows.push_back({setup, *result, shown.outOfDate});
        break;
      }
    }
  }
  return rows;
}

}  // namespace

SetupList variantSetups(const Results& results, const std::vector<int>& levels) {
  SetupList setups = results.listed();
  std::erase_if(setups, [&](int setup) { return !results.setups()[setup].isAt(levels); });
  return setups;
}

QString failedText(const Results& results, int setup) {
  const int failed = results.failedSeeds(setup);
  return failed == 0 ? QString() : QObject::tr(", %1 failed").arg(failed);
}

QColor colourOf(const Results& results, int setup) {
  const Setup& agent = results.setups()[setup];
  return agentColour(agent.hasTraining() ? agent.declared : -1);
}

std::shared_ptr<LineChart> learningCurves(const ResultSource& source, const SetupList& setups) {
  auto chart = std::make_shared<LineChart>();
  double steps = 0;
  for (const int setup : setups) {
    LineChart::Curve curve = curveOf(source, setup);
    if (curve.points.empty()) continue;
    steps = std::max(
        steps, static_cast<double>(source.results().setups()[setup].agent.learner.totalSteps()));
    chart->outOfDate = chart->outOfDate || curve.outOfDate;
    chart->curves.push_back(std::move(curve));
  }
  chart->title = QObject::tr("Learning curves");
  chart->caption = QObject::tr("Mean and deviation over seeds, with exploration.");
  labelSteps(*chart, steps);
  chart->separateColours();
  return chart->curves.empty() ? nullptr : chart;
}

std::shared_ptr<IntervalChart> sweepScores(const ResultSource& source, const SetupList& setups,
                                           int sweep) {
  auto chart = std::make_shared<IntervalChart>();
  const Results& results = source.results();
  for (const int setup : setups) {
    const Shown shown = source.shown(setup, sweep);
    const auto mark = markOf(*shown.results, gridMeanOn(*shown.results, shown.sweep), shown.setup);
    if (!mark) continue;
    chart->rows.push_back(
        {qt(nameInGroup(results, setup)),
         colourOf(results, setup),
         shown.outOfDate,
         {*mark},
         scoreText(mark->estimate.mean) + failedText(*shown.results, shown.setup)});
    chart->outOfDate = chart->outOfDate || shown.outOfDate;
  }
  chart->title = QObject::tr("Score on %1").arg(qt(results.project().sweeps[sweep].name));
  explainSeeds(*chart);
  chart->valueTitle = QObject::tr("Mean return over all cells");
  return chart->rows.empty() ? nullptr : chart;
}

std::shared_ptr<IntervalChart> transferChart(const ResultSource& source, const SetupList& setups,
                                             const Transfer& transfer) {
  auto chart = std::make_shared<IntervalChart>();
  for (const auto& [setup, result, outOfDate] : transferRows(source, setups, transfer)) {
    chart->rows.push_back({qt(nameInGroup(source.results(), setup)),
                           colourOf(source.results(), setup),
                           outOfDate,
                           {{result.source}, {result.target}},
                           QObject::tr("ratio %1").arg(qt(ratioText(result.ratio)))});
    chart->outOfDate = chart->outOfDate || outOfDate;
  }
  chart->title = QObject::tr("Transfer");
  chart->caption = QObject::tr("Mean and 95 % interval over seeds, with no further learning.");
  chart->valueTitle = QObject::tr("Mean return over all cells");
  chart->markNames = {qt(transfer.source), qt(transfer.target)};
  return chart->rows.empty() ? nullptr : chart;
}

std::shared_ptr<TableFigure> transferTable(const ResultSource& source, const SetupList& setups,
                                           const Transfer& transfer) {
  TextTable table = {
      .title = "Transfer ratios",
      .caption =
          "Ratio = target / source, or source / target for negative returns: more is better. "
          "Normalised = (target − random) / (source − random), if the source is clearly above "
          "random.",
      .header = {"Agent", "Source", "Target", "Ratio", "Normalised"},
      .exact = {
          {"agent", "source_mean", "target_mean", "ratio", "normalized_ratio", "out_of_date"}}};
  bool anyOutOfDate = false;
  for (const auto& [setup, result, outOfDate] : transferRows(source, setups, transfer)) {
    const std::string name = nameInGroup(source.results(), setup);
    table.rows.push_back({outOfDate ? name + " (" + outOfDateText().toStdString() + ")" : name,
                          returnText(result.source.mean), returnText(result.target.mean),
                          ratioText(result.ratio), ratioText(result.normalizedRatio)});
    table.exact.rows.push_back({name, result.source.mean, result.target.mean,
                                orUndefined(result.ratio), orUndefined(result.normalizedRatio),
                                outOfDate ? 1 : 0});
    anyOutOfDate = anyOutOfDate || outOfDate;
  }
  auto figure = figureOf(std::move(table));
  if (figure) figure->outOfDate = anyOutOfDate;
  return figure;
}

std::shared_ptr<LineChart> raceCurves(const Results& results, int setup, int transfer) {
  const Setup& agent = results.setups()[setup];
  const auto race = std::ranges::find(agent.races, transfer, &LearningRace::transfer);
  if (race == agent.races.end()) return nullptr;
  auto chart = std::make_shared<LineChart>();
  for (const int side : {race->onward, race->afresh}) {
    const bool onward = side == race->onward;
    LineChart::Curve curve = {onward ? QObject::tr("with transfer") : QObject::tr("from nothing"),
                              onward ? colourOf(results, setup) : agentColour(-1), false,
                              meanCurve(finishedTrainings(results, side))};
    if (!curve.points.empty()) chart->curves.push_back(std::move(curve));
  }
  const Setup& onward = results.setups()[race->onward];
  chart->title =
      QObject::tr("%1 learning on in %2")
          .arg(qt(nameInGroup(results, setup)), qt(optionOf(onward.task->settings().engine).label));
  chart->caption = QObject::tr("Greedy, on the nominal model. Mean and deviation over seeds.");
  labelSteps(*chart, static_cast<double>(onward.agent.learner.totalSteps()));
  return chart->curves.empty() ? nullptr : chart;
}

}  // namespace ballast
