#pragma once

#include <optional>
#include <string>
#include <vector>

// The commands of ballast-cli. Each throws InputError for what the user can correct.
namespace ballast::cli {

struct RunArguments {
  std::string project;
  std::string out;
  int threads = 0;
  std::vector<std::string> overrides;
  std::string shard;
};
void run(const RunArguments& arguments);

struct RolloutArguments {
  std::string task;
  std::string preset = "thesis";
  std::string engine = "ode";
  std::string actions;
  std::vector<std::string> parameters;
  std::vector<std::string> overrides;
  std::string state;
  std::string policy;
  std::string action;
  std::optional<int> steps;
  int seed = 1;
};
void rollout(const RolloutArguments& arguments);

/// Prints the policy's greedy action for each row of a CSV file's `obs_*` columns.
void act(const std::string& policyFile, const std::string& observationFile);
/// Writes the policy in the format that the extension of `out` names.
void convert(const std::string& policyFile, const std::string& out);

struct SolveArguments {
  std::string file;
  std::string ambiguity;
  std::optional<double> radius;
  double gamma = 0.95;
  std::optional<int> horizon;
  std::string rectangular = "sa";
  double tolerance = 1e-6;
  int threads = 0;
};
void solve(const SolveArguments& arguments);

/// Serves the window over standard input and output, until the input closes.
void serve();

}  // namespace ballast::cli
