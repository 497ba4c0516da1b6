#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The same networks and losses in LibTorch, in double precision, differentiated by its autograd.
// LibTorch's headers are slow to compile and are written for C++17, so they stay behind plain data.
namespace ballast::test {

struct OracleLayer {
  int64_t inputs, outputs, inputStride, outputStride, weights, biases;
  std::string activation;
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

/// The squared error of the first output, or if `ofAction` of the one that each action names.
OracleResult oracleCritic(const OracleProblem& problem, bool ofAction);
OracleResult oracleDdpg(const OracleProblem& actor, const OracleProblem& critic,
                        double saturationCost);
/// `problem.actions` holds several sampled actions for each state, and `weights` one weight for
/// each.
OracleResult oracleMpo(const OracleProblem& problem, const OracleProblem& old,
                       const std::vector<double>& weights, double meanMultiplier,
                       double deviationMultiplier);
OracleResult oracleActor(const OracleProblem& problem, double clip, double entropyBonus);

/// The parameters after LibTorch's Adam has taken one step for each gradient.
std::vector<double> oracleAdam(const std::vector<float>& start,
                               const std::vector<std::vector<float>>& gradients,
                               double learningRate, double maxNorm);

}  // namespace ballast::test
