#pragma once

#include <cstdint>
#include <vector>

// The same networks and losses in LibTorch, in double precision, differentiated by its autograd.
// LibTorch's headers are slow to compile and are written for C++17, so they stay behind plain data.
namespace ballast::test {

struct OracleLayer {
  int64_t inputs, outputs, inputStride, outputStride, weights, biases;
};

struct OracleProblem {
  using Numbers = std::vector<double>;

  std::vector<OracleLayer> layers;
  Numbers parameters;
  Numbers logDeviation;
  // Sample by sample.
  Numbers observations, actions, logProbabilities, advantages, valueTargets;
};

struct OracleResult {
  std::vector<double> outputs;
  std::vector<double> gradient;           ///< In the layout of the parameters.
  std::vector<double> logDeviation = {};  ///< Its gradient.
  double clippedShare = 0;
};

OracleResult oracleCritic(const OracleProblem& problem);
OracleResult oracleActor(const OracleProblem& problem, double clip, double entropyBonus);

/// The parameters after LibTorch's Adam has taken one step for each gradient.
std::vector<double> oracleAdam(const std::vector<float>& start,
                               const std::vector<std::vector<float>>& gradients,
                               double learningRate, double maxNorm);

}  // namespace ballast::test
