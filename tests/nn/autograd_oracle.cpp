#include "tests/nn/autograd_oracle.h"

#include <ATen/ATen.h>
#include <torch/optim/adam.h>

namespace ballast::test {
namespace {

template <class Number>
at::Tensor tensorOf(const std::vector<Number>& values) {
  std::vector<double> copy(values.begin(), values.end());
  return torch::from_blob(copy.data(), {static_cast<int64_t>(copy.size())}, at::kDouble).clone();
}

at::Tensor rowsOf(const std::vector<double>& values, const OracleProblem& problem) {
  return tensorOf(values).view({static_cast<int64_t>(problem.advantages.size()), -1});
}

std::vector<double> valuesOf(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.detach().contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

at::Tensor forward(const OracleProblem& problem, const at::Tensor& parameters) {
  at::Tensor x = rowsOf(problem.observations, problem);
  for (const OracleLayer& layer : problem.layers) {
    const at::Tensor weights = parameters.as_strided(
        {layer.inputs, layer.outputs}, {layer.inputStride, layer.outputStride}, layer.weights);
    x = x.matmul(weights) + parameters.slice(0, layer.biases, layer.biases + layer.outputs);
    if (&layer != &problem.layers.back()) x = x.tanh();
  }
  return x;
}

}  // namespace

OracleResult oracleCritic(const OracleProblem& problem) {
  const at::Tensor parameters = tensorOf(problem.parameters).requires_grad_();
  const at::Tensor values = forward(problem, parameters);
  (at::mse_loss(values.squeeze(1), tensorOf(problem.valueTargets)) / 2).backward();
  return {valuesOf(values), valuesOf(parameters.grad())};
}

OracleResult oracleActor(const OracleProblem& problem, double clip, double entropyBonus) {
  const bool discrete = problem.logDeviation.empty();
  const at::Tensor parameters = tensorOf(problem.parameters).requires_grad_();
  const at::Tensor logSigma = tensorOf(problem.logDeviation).requires_grad_();
  const at::Tensor outputs = forward(problem, parameters);
  const at::Tensor actions = rowsOf(problem.actions, problem);
  at::Tensor logProbability;
  at::Tensor entropy;
  if (discrete) {
    const at::Tensor all = outputs.log_softmax(1);
    logProbability = all.gather(1, actions.to(at::kLong)).squeeze(1);
    entropy = -(all.exp() * all).sum(1).mean();
  } else {
    logProbability = (-((actions - outputs) / logSigma.exp()).square() / 2 - logSigma).sum(1);
    entropy = logSigma.sum();
  }
  const at::Tensor ratio = (logProbability - tensorOf(problem.logProbabilities)).exp();
  const at::Tensor advantage = tensorOf(problem.advantages);
  const at::Tensor clipped = ratio.clamp(1 - clip, 1 + clip) * advantage;
  (-at::min(ratio * advantage, clipped).mean() - entropyBonus * entropy).backward();
  return {valuesOf(outputs), valuesOf(parameters.grad()),
          discrete ? std::vector<double>() : valuesOf(logSigma.grad()),
          (clipped < ratio * advantage).to(at::kDouble).mean().item<double>()};
}

std::vector<double> oracleAdam(const std::vector<float>& start,
                               const std::vector<std::vector<float>>& gradients,
                               double learningRate, double maxNorm) {
  const at::Tensor parameters = tensorOf(start).requires_grad_();
  torch::optim::Adam adam({parameters}, torch::optim::AdamOptions(learningRate));
  for (const std::vector<float>& gradient : gradients) {
    parameters.mutable_grad() = tensorOf(gradient).unsqueeze(0).renorm(2, 0, maxNorm).squeeze(0);
    adam.step();
  }
  return valuesOf(parameters);
}

}  // namespace ballast::test
