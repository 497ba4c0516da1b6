// The figures of result_figures.h about breaking points and hardening.
#include <fmt/format.h>

#include "core/project/harden.h"
#include "core/report/contenders.h"
#include "widgets/figures/result_figures.h"
#include "widgets/style/controls.h"

namespace ballast {

std::shared_ptr<Tornado> tornadoOf(const Results& results, int setup, int repeat) {
  const BreakingPoints* found = results.breakingPoints(setup, repeat);
  if (found == nullptr || found->points.empty()) return nullptr;
  auto chart = std::make_shared<Tornado>(*results.setups()[setup].task, *found,
                                         results.project().breaking, colourOf(results, setup));
  chart->title = QObject::tr("Breaking points of %1, seed %2")
                     .arg(qt(nameInGroup(results, setup)), QString::number(results.seedOf(repeat)));
  return chart;
}

std::shared_ptr<TableFigure> nearestFailureTable(const Results& results, int setup, int repeat) {
  const BreakingPoints* found = results.breakingPoints(setup, repeat);
  if (found == nullptr || !found->nearest) return nullptr;
  const NearestFailure& nearest = *found->nearest;
  TextTable table = {.title = "Nearest failure",
                     .caption = fmt::format("All of these together: as far from nominal as one "
                                            "factor of {:.3g}. There {:.0f} % of episodes succeed.",
                                            nearest.factor, 100 * nearest.success),
                     .header = {"Parameter", "Value", "Change"},
                     .exact = {{"parameter", "nominal", "value"}}};
  for (size_t i = 0; i < nearest.values.size(); ++i) {
    const Parameter& parameter = results.setups()[setup].task->parameters()[i];
    if (nearest.values[i] == parameter.nominal) continue;
    table.rows.push_back(
        {parameter.label, fmt::format("{:.3g} {}", nearest.values[i], parameter.unit),
         fmt::format("{:+.0f} %", 100 * (nearest.values[i] / parameter.nominal - 1))});
    table.exact.rows.push_back({parameter.name, parameter.nominal, nearest.values[i]});
  }
  return figureOf(std::move(table));
}

std::shared_ptr<TableFigure> hardeningTable(const Results& results, int hardened, int sweep) {
  const Setup& setup = results.setups()[hardened];
  TextTable table = {
      .title = "Before and after",
      .caption = "On fresh episodes. The change is seed by seed, ± half its 95 % interval.",
      .header = {"Measure", "Before", "After", "Change"},
      .exact = {{"measure", "before", "after", "change", "ci_low", "ci_high"}}};
  const auto add = [&](const std::string& name, const Measure& measure) {
    const auto samples = pairedSamples(results, measure, setup.parent, measure, hardened, 0);
    if (samples[0].empty()) return;
    const double before = estimateOf(samples[0]).mean;
    const double after = estimateOf(samples[1]).mean;
    const Estimate change = pairedDifference(samples[1], samples[0]);
    table.rows.push_back({name, returnText(before), returnText(after),
                          (change.mean > 0 ? "+" : "") + estimateText(change)});
    appendEstimate(table.exact.rows.emplace_back(std::vector<Entry>{name, before, after}), change);
  };
  add("Mean return", gridMeanOn(results, sweep));
  add("Cells that hold", [&](int index, int repeat) -> std::optional<double> {
    const Scores* scores = results.scores(index, repeat, sweep);
    if (scores == nullptr) return std::nullopt;
    return std::ranges::count_if(*scores, [&](const CellScore& cell) {
      return 1.0 * cell.successes.value_or(0) / setup.sweeps[sweep].episodes >=
             results.project().breaking.rate;
    });
  });
  if (const int nominal = results.project().findSweep(kFreshNominal); nominal >= 0) {
    add("Nominal return", gridMeanOn(results, nominal));
    const auto before = results.estimate(setup.parent, nominal);
    const auto after = results.estimate(hardened, nominal);
    if (before && after && setup.task->succeeds(before->mean) &&
        after->mean < before->mean - 0.1 * std::abs(before->mean))
      table.caption +=
          " The range may be too wide to master. Click a failing cell of the original, and harden "
          "to there.";
  }
  return figureOf(std::move(table));
}

}  // namespace ballast
