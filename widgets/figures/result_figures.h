#pragma once

#include "widgets/figures/heat_map.h"
#include "widgets/figures/interval_chart.h"
#include "widgets/figures/line_chart.h"
#include "widgets/figures/table_figure.h"
#include "widgets/figures/tornado.h"
#include "widgets/model/shown.h"

// Results as figures. Each function returns null if there is nothing to draw yet.
namespace ballast {

using SetupList = std::vector<int>;
/// Each agent as it is in one variant of the study.
SetupList variantSetups(const Results& results, const std::vector<int>& levels);
/// ", 2 failed", or nothing if no seed did.
QString failedText(const Results& results, int setup);
QColor colourOf(const Results& results, int setup);

std::shared_ptr<LineChart> learningCurves(const ResultSource& source, const SetupList& setups);

/// A panel for each agent. Agents with no results yet get an unfinished one.
std::shared_ptr<HeatMap> sweepMaps(const ResultSource& source, const SetupList& setups, int sweep);
std::shared_ptr<HeatMap> differenceMap(const ResultSource& source, int first, int second,
                                       int sweep);
/// For a sweep over one thing: the score against it.
std::shared_ptr<LineChart> sweepProfile(const ResultSource& source, const SetupList& setups,
                                        int sweep);
std::shared_ptr<IntervalChart> sweepScores(const ResultSource& source, const SetupList& setups,
                                           int sweep);

/// The agent on the target sweep, beside the source sweep if the two have the same axes.
std::shared_ptr<HeatMap> transferMaps(const ResultSource& source, int setup,
                                      const Transfer& transfer);
std::shared_ptr<IntervalChart> transferChart(const ResultSource& source, const SetupList& setups,
                                             const Transfer& transfer);
std::shared_ptr<TableFigure> transferTable(const ResultSource& source, const SetupList& setups,
                                           const Transfer& transfer);

std::shared_ptr<LineChart> raceCurves(const Results& results, int setup, int transfer);

std::shared_ptr<Tornado> tornadoOf(const Results& results, int setup, int repeat);
std::shared_ptr<TableFigure> nearestFailureTable(const Results& results, int setup, int repeat);
/// An agent that continues another against that one, on `sweep` and on the nominal task.
std::shared_ptr<TableFigure> hardeningTable(const Results& results, int hardened, int sweep);

/// Score against the study's list of numbers, with a curve for each agent. Null if the group has
/// no such list.
std::shared_ptr<LineChart> studyCurves(const Results& results, int group, int sweep);
std::shared_ptr<IntervalChart> scoreChart(const Results& results, int group);
std::shared_ptr<LineChart> performanceProfiles(const Results& results);

}  // namespace ballast
