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
  int setup = 0;
  Estimate source;
  Estimate target;
  std::optional<double> ratio;
  std::optional<double> normalizedRatio = {};
};

/// The transfer of each listed agent that has both sweeps, over the seeds that have both.
std::vector<TransferResult> transferResults(const Results& results, const Transfer& transfer);

}  // namespace ballast
