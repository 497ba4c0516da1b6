#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "app/cli/commands.h"
#include "core/base/csv_reader.h"
#include "core/base/error.h"
#include "core/base/table.h"
#include "core/project/policy_file.h"

namespace ballast::cli {
namespace {

Rows<float> readObservations(const std::string& file) {
  std::ifstream text(file, std::ios::binary);
  if (!text)
    throw InputError(
        fmt::format("cannot read {}: {}", file, std::generic_category().message(errno)));
  try {
    CsvReader csv(text, {"obs_0"},
                  "Observations are UTF-8 text with the columns obs_0, obs_1 and so on");
    std::vector<size_t> columns;
    while (const auto position = csv.column(fmt::format("obs_{}", columns.size())))
      columns.push_back(*position);
    Rows<float> observations(0, static_cast<int>(columns.size()));
    for (int row = 0; csv.nextRow(); ++row) {
      observations.resize(row + 1, observations.width());
      for (size_t i = 0; i < columns.size(); ++i) {
        const double value = csv.number(columns[i]);
        if (std::abs(value) > 1e30) csv.fail(fmt::format("obs_{} is beyond 1e30", i));
        observations[row][i] = static_cast<float>(value);
      }
    }
    if (observations.count() == 0) csv.fail("there are no rows below the header");
    return observations;
  } catch (const InputError& error) {
    throw InputError(file + ", " + error.what());
  }
}

}  // namespace

void act(const std::string& policyFile, const std::string& observationFile) {
  const PieceContent content = loadPolicy(policyFile);
  const Rows<float> observations = readObservations(observationFile);
  Rows<float> actions;
  if (const auto* program = std::get_if<TorchProgram>(&content)) {
    program->run(observations, actions);
  } else {
    const MlpPolicy& policy = std::get<Training>(content).policy;
    if (observations.width() != policy.network.sizes().front()) {
      throw InputError(fmt::format("the policy has {} observations, but {} has {}",
                                   policy.network.sizes().front(), observationFile,
                                   observations.width()));
    }
    policy.actInUnits(observations, actions);
  }
  std::vector<Entry> header(actions.width());
  for (int i = 0; i < actions.width(); ++i) header[i] = fmt::format("action_{}", i);
  std::string csv;
  appendCsvRow(csv, header);
  for (int row = 0; row < actions.count(); ++row)
    fmt::format_to(std::back_inserter(csv), "{}\n", fmt::join(actions[row], ","));
  fmt::print("{}", csv);
}

void convert(const std::string& policyFile, const std::string& out) {
  const PieceContent content = loadPolicy(policyFile);
  const auto* training = std::get_if<Training>(&content);
  if (training == nullptr)
    throw InputError(policyFile + " is a program, and only a plain MLP can be exported");
  exportPolicy(*training, out);
}

}  // namespace ballast::cli
