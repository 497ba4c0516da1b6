#pragma once

#include "core/learn/ppo_loss.h"

// The same networks and losses in LibTorch, in double precision, differentiated by its autograd.
// LibTorch's headers are slow to compile, so they stay behind this interface.
namespace ballast::test {

struct OracleResult {
  std::vector<double> outputs;       ///< Sample by sample.
  std::vector<double> gradient;      ///< In the layout of Mlp::parameters.
  std::vector<double> logDeviation;  ///< Its gradient.
  double clippedShare = 0;
};

OracleResult oracleCritic(const Mlp& critic, const Samples& samples);
OracleResult oracleActor(const Mlp& actor, const std::vector<float>& logDeviation,
                         const Samples& samples, const PpoSettings& settings);

/// The parameters after LibTorch's Adam has taken one step for each gradient.
std::vector<double> oracleAdam(const std::vector<float>& start,
                               const std::vector<std::vector<float>>& gradients,
                               double learningRate, double maxNorm);

}  // namespace ballast::test
