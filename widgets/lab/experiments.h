#pragma once

#include "widgets/figures/line_chart.h"
#include "widgets/lab/lab_model.h"

namespace ballast {

enum class Experiment { Price, Convergence, FromData, ModelFree, ActorCritic };
std::vector<Option> options(Experiment);

struct ExperimentResult {
  std::shared_ptr<const LineChart> chart;
  QString note = {};  ///< Why there is no chart, or what went wrong in it.
};

/// May take seconds, so it runs off the window's thread. `stop` ends it with Cancelled.
ExperimentResult runExperiment(Experiment experiment, const LabSettings& lab, uint32_t seed,
                               const std::stop_token& stop);

}  // namespace ballast
