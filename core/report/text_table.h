#pragma once

#include "core/base/table.h"
#include "core/evaluate/statistics.h"

namespace ballast {

/// A table in two forms: rounded for reading, and exact for CSV. The first column holds names.
struct TextTable {
  std::string name;  ///< Of its file. Tables of one name have the same exact columns.
  std::string title;
  std::string caption = {};
  std::vector<std::string> header = {};
  std::vector<std::vector<std::string>> rows = {};
  Table exact = {};
};

/// A `table` environment that needs the package booktabs.
std::string toLatex(const TextTable& table);

/// A return, with as many digits as its size deserves.
std::string returnText(double value);
/// A ratio or a share, to two decimals.
std::string ratioText(std::optional<double> value);
/// "168.5 ± 3.4", with half the 95 % interval; or the mean alone where there is none.
std::string estimateText(const Estimate& estimate);

/// Appends the mean and the interval's two ends, each empty where it is missing.
void appendEstimate(std::vector<Entry>& row, const std::optional<Estimate>& estimate);

}  // namespace ballast
