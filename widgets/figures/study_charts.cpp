// The charts of result_figures.h that span a study.
#include <QObject>

#include "core/project/study.h"
#include "core/report/robustness_score.h"
#include "widgets/figures/result_figures.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

/// The last list of numbers that differs between the group's setups.
std::optional<size_t> numericList(const Results& results, int group) {
  const std::vector<Vary>& study = results.project().study;
  for (size_t list = study.size(); list-- > 0;) {
    std::set<int> used;
    for (const int setup : results.listed(group)) used.insert(results.setups()[setup].levels[list]);
    used.erase(-1);
    const auto isNumber = [](const Level& level) { return level.number.has_value(); };
    if (used.size() > 1 && std::ranges::all_of(levelsOf(study[list]), isNumber)) return list;
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<LineChart> studyCurves(const Results& results, int group, int sweep) {
  const auto list = numericList(results, group);
  if (!list) return nullptr;
  const Vary& vary = results.project().study[*list];
  const std::vector<Level> levels = levelsOf(vary);
  auto chart = std::make_shared<LineChart>();

  for (const int index : results.listed(group)) {
    const Setup& setup = results.setups()[index];
    const auto estimate = results.estimate(index, sweep);
    if (!estimate || !setup.hasTraining()) continue;
    const int level = setup.levels[*list];
    QString name = qt(results.project().agents[setup.declared].name);
    for (const std::string& choice : setup.choices) {
      if (level < 0 || choice != levels[level].label) name += ", " + qt(choice);
    }
    auto curve = std::ranges::find(chart->curves, name, &LineChart::Curve::name);
    if (curve == chart->curves.end()) {
      curve = chart->curves.insert(curve, {name, colourOf(results, index)});
    }
    // An agent that the setting does not touch is a level line to hold the others against.
    for (int i = 0; i < std::ssize(levels); ++i) {
      if (level < 0 || level == i)
        curve->points.push_back(
            {levels[i].number.value_or(0), estimate->mean, estimate->interval, estimate->seeds});
    }
    std::ranges::sort(curve->points, {}, &LineChart::Point::x);
  }
  chart->title = QObject::tr("%1: score against %2")
                     .arg(qt(firstOfGroup(results, group).groupName), qt(vary.name));
  chart->caption = QObject::tr("Mean and 95 % interval over seeds.");
  chart->separateColours();
  chart->xColumn = qt(vary.name);
  chart->xTitle = vary.over.ends_with(".spread") ? QObject::tr("Spread (share of nominal)")
                                                 : qt(labelFromName(vary.name));
  chart->yTitle = QObject::tr("Mean return on %1").arg(qt(results.project().sweeps[sweep].name));
  return chart->curves.empty() ? nullptr : chart;
}

std::shared_ptr<IntervalChart> scoreChart(const Results& results, int group) {
  auto chart = std::make_shared<IntervalChart>();
  const Measure score = robustnessScore(results, group);
  for (const int setup : results.listed(group)) {
    const auto mark = markOf(results, score, setup);
    if (!mark || !results.setups()[setup].hasTraining()) continue;
    chart->rows.push_back({qt(nameInGroup(results, setup)),
                           colourOf(results, setup),
                           false,
                           {*mark},
                           scoreText(mark->estimate.mean)});
  }
  chart->title =
      QObject::tr("Robustness score: %1").arg(qt(firstOfGroup(results, group).groupName));
  chart->valueTitle = QObject::tr("Score (0 is random, 1 the reference)");
  explainSeeds(*chart);
  return chart->rows.empty() ? nullptr : chart;
}

std::shared_ptr<LineChart> performanceProfiles(const Results& results) {
  constexpr int kPoints = 120;
  const std::map<int, Strata> scores = scoresAcrossGroups(results);
  std::optional<Range> range;
  for (const auto& entry : scores) {
    for (const std::vector<double>& stratum : entry.second) {
      for (const double score : stratum) range = including(range, score);
    }
  }
  if (!range) return nullptr;
  const Range shown = padded(*range, 0.1);
  auto chart = std::make_shared<LineChart>();
  for (const auto& [agent, strata] : scores) {
    LineChart::Curve curve = {qt(results.project().agents[agent].name), agentColour(agent)};
    for (int i = 0; i <= kPoints; ++i) {
      const double threshold = std::lerp(shown.low, shown.high, 1.0 * i / kPoints);
      const Estimate share = shareAbove(strata, threshold);
      curve.points.push_back({threshold, share.mean, share.interval, share.seeds});
    }
    chart->curves.push_back(std::move(curve));
  }
  chart->title = QObject::tr("Performance profiles");
  chart->caption = results.groupCount() > 1 ? QObject::tr("All tasks, with 95 % bands.")
                                            : QObject::tr("With 95 % bands.");
  chart->xTitle = QObject::tr("Robustness score");
  chart->xColumn = "score";
  chart->yTitle = QObject::tr("Share of runs above");
  return chart;
}

}  // namespace ballast
