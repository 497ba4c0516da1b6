// The heat maps of result_figures.h, and the profile that shares their cells.
#include <QObject>
#include <numeric>

#include "core/report/contenders.h"
#include "core/rollout/training_models.h"
#include "widgets/figures/result_figures.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

std::vector<int> ascendingOrder(const std::vector<double>& points) {
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return points[i]; });
  return order;
}

HeatMap::Scale scaleOf(const Axis& axis, const Task& task) {
  const Parameter quantity = quantityOf(axis, task);
  HeatMap::Scale scale = {qt(titleOf(quantity)), axis.points};
  std::ranges::sort(scale.points);
  if (Range{scale.points.front(), scale.points.back()}.contains(quantity.nominal)) {
    scale.nominal = quantity.nominal;
  }
  return scale;
}

/// The values along `axis` that the agent met in training, if it met more than the nominal one.
std::optional<Range> trainedRange(const Setup& setup, const Axis& axis) {
  const Task& task = *setup.task;
  const RobustnessSettings& robustness = setup.agent.robustness;
  if (axis.isNoise() || robustness.kind == Robustness::Nominal) return std::nullopt;
  for (const auto& [index, density] : resolve(robustness.uncertainty, task)) {
    if (index != task.parameterIndex(axis.over)) continue;
    const double unit = axis.relative ? task.parameters()[index].nominal : 1;
    const Range bulk = density.bulk();
    const Range range = {bulk.low / unit, bulk.high / unit};
    const auto [first, last] = std::ranges::minmax(axis.points);
    if (range.low <= last && range.high >= first) return range;
  }
  return std::nullopt;
}

/// Adds the values along `axis` of the models that the agent's backups compared, on any seed.
void addTrainingModels(const Results& results, const Setup& setup, const Axis& axis,
                       std::set<double>& marks) {
  constexpr size_t kMostMarks = 200;
  const RobustnessSettings& robustness = setup.agent.robustness;
  if (!trainedRange(setup, axis) || backupOf(robustness.kind) == Backup::ObservedStep) return;
  const int parameter = setup.task->parameterIndex(axis.over);
  const double unit = axis.relative ? setup.task->parameters()[parameter].nominal : 1;
  for (int repeat = 0; repeat < results.project().seeds && marks.size() < kMostMarks; ++repeat) {
    for (const ParameterValues& model :
         backupModels(*setup.task, robustness, results.seedOf(repeat))) {
      marks.insert(model[parameter] / unit);
    }
  }
}

std::vector<const Scores*> finishedSeeds(const Shown& shown) {
  std::vector<const Scores*> seeds;
  for (int repeat = 0; repeat < shown.results->project().seeds; ++repeat) {
    if (const Scores* scores = shown.results->scores(shown.setup, repeat, shown.sweep))
      seeds.push_back(scores);
  }
  return seeds;
}

Estimate cellEstimate(const std::vector<const Scores*>& seeds, int cell) {
  thread_local std::vector<double> means;
  means.clear();
  for (const Scores* scores : seeds) means.push_back((*scores)[cell].mean);
  return estimateOf(means);
}

/// Old results are shown only while they still fit the sweep's grid.
std::vector<const Scores*> seedsOnGrid(const Shown& shown, const Sweep& sweep) {
  if (!sameAxes(shown.agentSetup().sweeps[shown.sweep], sweep)) return {};
  return finishedSeeds(shown);
}

HeatMap::Panel panelOf(const ResultSource& source, int setup, int sweepIndex) {
  const Results& results = source.results();
  const Setup& current = results.setups()[setup];
  const Sweep& sweep = current.sweeps[sweepIndex];
  const Shown shown = source.shown(setup, sweepIndex);
  const std::vector<const Scores*> seeds = seedsOnGrid(shown, sweep);
  HeatMap::Panel panel = {
      .name = qt(nameInGroup(results, setup)),
      .note = sweep.enabled ? QObject::tr("not run") : QObject::tr("turned off"),
      .colour = colourOf(results, setup),
      .setup = setup,
      .sweep = sweepIndex,
      .outOfDate = shown.outOfDate && !seeds.empty(),
      .trainedX = trainedRange(current, sweep.x),
      .trainedY = sweep.y ? trainedRange(current, *sweep.y) : std::nullopt};
  const int episodes = shown.agentSetup().sweeps[shown.sweep].episodes;
  const std::vector<int> columns = ascendingOrder(sweep.x.points);
  double sum = 0;
  for (const int row : sweep.y ? ascendingOrder(sweep.y->points) : std::vector{0}) {
    for (const int column : columns) {
      HeatMap::Cell& cell = panel.cells.emplace_back();
      cell.index = row * sweep.columns() + column;
      if (seeds.empty()) continue;
      const Estimate estimate = cellEstimate(seeds, cell.index);
      cell.value = estimate.mean;
      cell.deviation = estimate.deviation;
      cell.success = shown.results->successRate(shown.setup, shown.sweep, cell.index);
      cell.episodes = episodes * std::ssize(seeds);
      for (const Scores* scores : seeds) cell.diverged += (*scores)[cell.index].diverged;
      sum += estimate.mean;
    }
  }
  if (!seeds.empty()) panel.note = QObject::tr("mean %1").arg(scoreText(sum / sweep.cells()));
  if (!seeds.empty() && std::ssize(seeds) < results.project().seeds) {
    panel.note += QObject::tr(", %1 of %2 seeds").arg(seeds.size()).arg(results.project().seeds);
  }
  if (results.failedSeeds(setup) == results.project().seeds)
    panel.note = QObject::tr("training failed");
  return panel;
}

std::shared_ptr<HeatMap> mapOf(const Results& results, int setup, int sweepIndex,
                               std::vector<HeatMap::Panel> panels) {
  const Task& task = *results.setups()[setup].task;
  const Sweep& sweep = results.setups()[setup].sweeps[sweepIndex];
  auto map = std::make_shared<HeatMap>();
  map->title = QObject::tr("%1: %2 sweep on %3")
                   .arg(qt(results.setups()[setup].groupName), qt(sweep.name),
                        qt(optionOf(sweep.engine).label));
  map->caption = QObject::tr("%1 episodes a cell and seed.").arg(sweep.episodes);
  map->x = scaleOf(sweep.x, task);
  if (sweep.y) map->y = scaleOf(*sweep.y, task);
  map->valueTitle = QObject::tr("Mean return");
  if (results.project().breaking.enabled) map->leastSuccess = results.project().breaking.rate;
  map->outOfDate = std::ranges::any_of(panels, &HeatMap::Panel::outOfDate);
  map->panels = std::move(panels);
  return map;
}

}  // namespace

std::shared_ptr<HeatMap> sweepMaps(const ResultSource& source, const SetupList& setups, int sweep) {
  if (setups.empty()) return nullptr;
  std::vector<HeatMap::Panel> panels;
  for (const int setup : setups) panels.push_back(panelOf(source, setup, sweep));
  return mapOf(source.results(), setups.front(), sweep, std::move(panels));
}

std::shared_ptr<HeatMap> differenceMap(const ResultSource& source, int first, int second,
                                       int sweep) {
  HeatMap::Panel panel = panelOf(source, first, sweep);
  const HeatMap::Panel other = panelOf(source, second, sweep);
  double sum = 0;
  for (size_t i = 0; i < panel.cells.size(); ++i) {
    HeatMap::Cell& cell = panel.cells[i];
    const HeatMap::Cell& subtracted = other.cells[i];
    cell = cell.value && subtracted.value ? HeatMap::Cell{*cell.value - *subtracted.value,
                                                          {},
                                                          cell.episodes + subtracted.episodes,
                                                          cell.diverged + subtracted.diverged,
                                                          cell.index}
                                          : HeatMap::Cell{.index = cell.index};
    sum += cell.value.value_or(0) / static_cast<double>(panel.cells.size());
  }
  const QString caption =
      QObject::tr("Blue where %1 is better, orange where %2 is.").arg(panel.name, other.name);
  panel.name += " − " + other.name;
  panel.note = panel.cells.front().value ? QObject::tr("mean %1").arg(scoreText(sum))
                                         : QObject::tr("not run");
  panel.colour = {};
  panel.outOfDate = panel.outOfDate || other.outOfDate;
  auto map = mapOf(source.results(), first, sweep, {std::move(panel)});
  map->caption = caption;
  map->valueTitle = QObject::tr("Difference in return");
  map->isDifference = true;
  map->leastSuccess.reset();
  return map;
}

std::shared_ptr<HeatMap> transferMaps(const ResultSource& source, int setup,
                                      const Transfer& transfer) {
  const Results& results = source.results();
  const Setup& agent = results.setups()[setup];
  const int from = results.project().findSweep(transfer.source);
  const int to = results.project().findSweep(transfer.target);
  std::vector<HeatMap::Panel> panels;
  for (const int sweep : {from, to}) {
    if (!sameAxes(agent.sweeps[sweep], agent.sweeps[to])) continue;
    panels.push_back(panelOf(source, setup, sweep));
    panels.back().name =
        qt(agent.sweeps[sweep].name + " (" + optionOf(agent.sweeps[sweep].engine).label + ")");
  }
  auto map = mapOf(results, setup, to, std::move(panels));
  map->title = QObject::tr("%1 before and after").arg(qt(agent.agent.name));
  map->caption.clear();
  return map;
}

std::shared_ptr<LineChart> sweepProfile(const ResultSource& source, const SetupList& setups,
                                        int sweep) {
  auto chart = std::make_shared<LineChart>();
  for (const int setup : setups) {
    const Setup& agent = source.results().setups()[setup];
    const Axis& axis = agent.sweeps[sweep].x;
    const Shown shown = source.shown(setup, sweep);
    const std::vector<const Scores*> seeds = seedsOnGrid(shown, agent.sweeps[sweep]);
    if (seeds.empty()) continue;
    LineChart::Curve curve = {qt(nameInGroup(source.results(), setup)),
                              colourOf(source.results(), setup), shown.outOfDate};
    for (const int cell : ascendingOrder(axis.points)) {
      const Estimate estimate = cellEstimate(seeds, cell);
      curve.points.push_back({axis.points[cell], estimate.mean, estimate.interval, estimate.seeds});
    }
    addTrainingModels(source.results(), agent, axis, chart->marks);
    chart->xTitle = chart->xColumn = qt(titleOf(quantityOf(axis, *agent.task)));
    chart->logarithmicX =
        curve.points.front().x > 0 && curve.points.back().x >= 100 * curve.points.front().x;
    chart->outOfDate = chart->outOfDate || curve.outOfDate;
    chart->curves.push_back(std::move(curve));
  }
  chart->separateColours();
  chart->title = QObject::tr("Return along the sweep");
  chart->caption = QObject::tr("Mean and 95 % interval over seeds.");
  chart->yTitle = QObject::tr("Mean return");
  chart->markName = QObject::tr("training models");
  return chart->curves.empty() ? nullptr : chart;
}

}  // namespace ballast
