#pragma once

#include "widgets/figures/result_figures.h"

namespace ballast {

struct ReportSection {
  /// Each makes its figure when its turn comes, or null if there is nothing to show.
  using Make = std::function<std::shared_ptr<const Figure>()>;

  QString heading;
  std::vector<Make> figures = {};
};

/// Finished results, as they are.
class FinishedResults final : public ResultSource {
 public:
  explicit FinishedResults(const Results& results) : results_(std::make_shared<Results>(results)) {}

  const Results& results() const override { return *results_; }
  Shown shown(int setup, int sweep) const override { return {results_, setup, sweep}; }
  const Training* trainingSoFar(int setup, int repeat) const override {
    return results_->training(setup, repeat);
  }

 private:
  std::shared_ptr<const Results> results_;
};

/// What a report holds, in order. The sections refer to `source`.
std::vector<ReportSection> reportContents(const ResultSource& source);

}  // namespace ballast
