#include "core/project/tables.h"

#include "core/evaluate/transfer.h"

namespace ballast {
namespace {

using RowSink = ResultTable::RowSink;

void writeTraining(const Results& results, const RowSink& sink) {
  sink({"agent", "seed", "iteration", "steps", "seconds", "return"});
  for (const Piece piece : results.pieces()) {
    if (!piece.isTraining() || results.training(piece.setup, piece.repeat) == nullptr ||
        !results.setups()[piece.setup].isListed())
      continue;
    int iteration = 0;
    for (const CurvePoint& point : results.training(piece.setup, piece.repeat)->curve) {
      sink({results.setups()[piece.setup].agent.name, int64_t{results.seedOf(piece.repeat)},
            ++iteration, point.steps, point.seconds, point.score});
    }
  }
}

void writeCells(const Results& results, const RowSink& sink) {
  sink({"agent", "seed", "sweep", "x", "y", "episodes", "mean", "diverged", "successes"});
  for (const Piece piece : results.pieces()) {
    const Setup& setup = results.setups()[piece.setup];
    if (!piece.isSweep() || !setup.isListed() ||
        results.scores(piece.setup, piece.repeat, piece.sweep) == nullptr)
      continue;
    const Sweep& sweep = setup.sweeps[piece.sweep];
    const Scores& scores = *results.scores(piece.setup, piece.repeat, piece.sweep);
    for (int cell = 0; cell < sweep.cells(); ++cell) {
      sink({setup.agent.name, int64_t{results.seedOf(piece.repeat)}, sweep.name,
            sweep.x.points[cell % sweep.columns()],
            sweep.y ? Entry(sweep.y->points[cell / sweep.columns()]) : Entry(), sweep.episodes,
            scores[cell].mean, scores[cell].diverged,
            scores[cell].successes ? Entry(*scores[cell].successes) : Entry()});
    }
  }
}

void writeSummary(const Results& results, const RowSink& sink) {
  sink({"agent", "sweep", "seeds", "mean", "sd", "ci_low", "ci_high", "failed"});
  for (int index = 0; index < std::ssize(results.setups()); ++index) {
    const Setup& setup = results.setups()[index];
    for (int sweep = 0; setup.isListed() && sweep < std::ssize(setup.sweeps); ++sweep) {
      const auto estimate = results.estimate(index, sweep);
      const int failed = results.failedSeeds(index);
      if (!estimate && failed > 0 && setup.sweeps[sweep].enabled)
        sink({setup.agent.name, setup.sweeps[sweep].name, 0, {}, {}, {}, {}, failed});
      if (!estimate) continue;
      const auto& interval = estimate->interval;
      sink({setup.agent.name, setup.sweeps[sweep].name, estimate->seeds, estimate->mean,
            estimate->deviation, interval ? Entry(interval->low) : Entry(),
            interval ? Entry(interval->high) : Entry(), failed});
    }
  }
}

/// Calls `write` with the first columns of a row, for each finished search.
void forEachSearch(const Results& results,
                   const std::function<void(const Task&, const BreakingPoints&, const Entry& agent,
                                            const Entry& seed)>& write) {
  for (const Piece piece : results.pieces()) {
    const BreakingPoints* found = results.breakingPoints(piece.setup, piece.repeat);
    if (piece.sweep != Piece::kBreakingPoints || found == nullptr) continue;
    const Setup& setup = results.setups()[piece.setup];
    write(*setup.task, *found, setup.agent.name, int64_t{results.seedOf(piece.repeat)});
  }
}

void writeBreakingPoints(const Results& results, const RowSink& sink) {
  sink({"agent", "seed", "nominal_success", "parameter", "nominal", "direction", "searched_to",
        "breaks_at", "ci_low", "ci_high", "recovers"});
  forEachSearch(results, [&](const Task& task, const BreakingPoints& found, const Entry& agent,
                             const Entry& seed) {
    if (found.points.empty())
      sink({agent, seed, found.nominalSuccess, {}, {}, {}, {}, {}, {}, {}, {}});
    for (const BreakingPoint& point : found.points) {
      const Parameter& parameter = task.parameters()[point.parameter];
      sink({agent, seed, found.nominalSuccess, parameter.name, parameter.nominal,
            point.upward ? "up" : "down", point.end, point.value,
            point.value ? Entry(point.interval.low) : Entry(),
            point.value ? Entry(point.interval.high) : Entry(), point.recovers ? 1 : 0});
    }
  });
}

void writeNearestFailures(const Results& results, const RowSink& sink) {
  sink({"agent", "seed", "joint_factor", "success", "parameter", "nominal", "value"});
  forEachSearch(results, [&](const Task& task, const BreakingPoints& found, const Entry& agent,
                             const Entry& seed) {
    for (size_t i = 0; found.nearest && i < task.parameters().size(); ++i) {
      const Parameter& parameter = task.parameters()[i];
      sink({agent, seed, found.nearest->factor, found.nearest->success, parameter.name,
            parameter.nominal, found.nearest->values[i]});
    }
  });
}

void writeFailures(const Results& results, const RowSink& sink) {
  sink({"agent", "seed", "reason"});
  for (const Piece piece : results.pieces()) {
    const Failure* failure = results.failure(piece.setup, piece.repeat);
    if (!piece.isTraining() || failure == nullptr) continue;
    sink({results.setups()[piece.setup].agent.name, int64_t{results.seedOf(piece.repeat)},
          failure->reason});
  }
}

void writeTransfer(const Results& results, const RowSink& sink) {
  sink({"agent", "source", "target", "source_mean", "target_mean", "ratio", "normalized_ratio"});
  for (const Transfer& transfer : results.project().transfers) {
    for (int index = 0; index < std::ssize(results.setups()); ++index) {
      const Setup& setup = results.setups()[index];
      const auto row = transferResult(results, index, transfer);
      if (!row || !setup.isListed()) continue;
      sink({setup.agent.name, transfer.source, transfer.target, row->source.mean, row->target.mean,
            orUndefined(row->ratio), orUndefined(row->normalizedRatio)});
    }
  }
}

std::optional<TransferResult> plainTransfer(const Results& results, int setup, int source,
                                            int target) {
  std::vector<double> before;
  std::vector<double> after;
  for (int repeat = 0; repeat < results.project().seeds; ++repeat) {
    const Scores* first = results.scores(setup, repeat, source);
    const Scores* second = results.scores(setup, repeat, target);
    if (first == nullptr || second == nullptr) continue;
    before.push_back(gridMean(*first));
    after.push_back(gridMean(*second));
  }
  if (before.empty()) return std::nullopt;
  TransferResult result = {estimateOf(before), estimateOf(after)};
  result.ratio = transferRatio(result.source.mean, result.target.mean);
  return result;
}

}  // namespace

std::vector<ResultTable> resultTables() {
  return {{"training", writeTraining},
          {"cells", writeCells},
          {"summary", writeSummary},
          {"transfer", writeTransfer},
          {"failures", writeFailures},
          {"breaking_points", writeBreakingPoints},
          {"nearest_failure", writeNearestFailures}};
}

std::optional<TransferResult> transferResult(const Results& results, int setup,
                                             const Transfer& transfer) {
  const int source = results.project().findSweep(transfer.source);
  const int target = results.project().findSweep(transfer.target);
  if (source < 0 || target < 0) return std::nullopt;
  auto row = plainTransfer(results, setup, source, target);
  const int baseline = results.setups()[setup].baseline;
  if (!row || baseline < 0) return row;
  if (const auto random = plainTransfer(results, baseline, source, target)) {
    row->normalizedRatio =
        normalizedTransferRatio(row->source, random->source, row->target.mean, random->target.mean);
  }
  return row;
}

}  // namespace ballast
