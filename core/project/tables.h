#pragma once

#include "core/base/table.h"
#include "core/project/results.h"

namespace ballast {

/// One of a run folder's CSV files.
struct ResultTable {
  using RowSink = std::function<void(const std::vector<Entry>&)>;

  std::string name;
  /// Gives the header, and then each row.
  void (*write)(const Results&, const RowSink&);
};
std::vector<ResultTable> resultTables();

struct TransferResult {
  Estimate source;
  Estimate target;
  std::optional<double> ratio;
  std::optional<double> normalizedRatio = {};
};

/// An agent's transfer, over the seeds that have finished both sweeps; empty if none has.
std::optional<TransferResult> transferResult(const Results& results, int setup,
                                             const Transfer& transfer);

}  // namespace ballast
