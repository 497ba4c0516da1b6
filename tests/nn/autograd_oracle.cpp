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

at::Tensor activate(const std::string& name, const at::Tensor& x) {
  if (name == "tanh") return x.tanh();
  if (name == "relu") return x.relu();
  if (name == "leaky-relu") return at::leaky_relu(x);
  if (name == "elu") return at::elu(x);
  if (name == "gelu") return at::gelu(x);
  if (name == "silu") return at::silu(x);
  if (name == "sigmoid") return x.sigmoid();
  if (name == "softplus") return at::softplus(x);
  return x;
}

at::Tensor forward(const OracleProblem& problem, const at::Tensor& parameters, at::Tensor x = {}) {
  if (!x.defined()) x = rowsOf(problem.observations, problem);
  for (const OracleLayer& layer : problem.layers) {
    const at::Tensor weights = parameters.as_strided(
        {layer.inputs, layer.outputs}, {layer.inputStride, layer.outputStride}, layer.weights);
    x = x.matmul(weights) + parameters.slice(0, layer.biases, layer.biases + layer.outputs);
    x = activate(layer.activation, x);
  }
  return x;
}

}  // namespace

OracleResult oracleCritic(const OracleProblem& problem, bool ofAction) {
  const at::Tensor parameters = tensorOf(problem.parameters).requires_grad_();
  const at::Tensor values = forward(problem, parameters);
  const at::Tensor chosen =
      ofAction ? values.gather(1, rowsOf(problem.actions, problem).to(at::kLong)) : values;
  (at::mse_loss(chosen.squeeze(1), tensorOf(problem.valueTargets)) / 2).backward();
  return {valuesOf(values), valuesOf(parameters.grad())};
}

OracleResult oracleDdpg(const OracleProblem& actor, const OracleProblem& critic,
                        double saturationCost) {
  const at::Tensor parameters = tensorOf(actor.parameters).requires_grad_();
  const at::Tensor x = forward(actor, parameters);
  const at::Tensor q = forward(critic, tensorOf(critic.parameters),
                               at::cat({rowsOf(actor.observations, actor), x.tanh()}, 1));
  (-q.mean() + saturationCost * x.square().sum(1).mean() / 2).backward();
  return {valuesOf(x), valuesOf(parameters.grad())};
}

OracleResult oracleMpo(const OracleProblem& problem, const OracleProblem& old,
                       const std::vector<double>& weights, double meanMultiplier,
                       double deviationMultiplier) {
  const at::Tensor parameters = tensorOf(problem.parameters).requires_grad_();
  const at::Tensor logSigma = tensorOf(problem.logDeviation).requires_grad_();
  const at::Tensor mean = forward(problem, parameters).unsqueeze(1);
  const at::Tensor sigma = logSigma.exp();
  const at::Tensor oldMean = forward(old, tensorOf(old.parameters)).unsqueeze(1);
  const at::Tensor oldSigma = tensorOf(old.logDeviation).exp();
  const at::Tensor actions = tensorOf(problem.actions).view({mean.size(0), -1, mean.size(2)});
  const auto logLikelihood = [&](const at::Tensor& centre, const at::Tensor& spread) {
    const at::Tensor each = (-((actions - centre) / spread).square() / 2 - spread.log()).sum(2);
    return (rowsOf(weights, problem) * each).sum(1).mean();
  };
  const auto klFromOld = [&](const at::Tensor& centre, const at::Tensor& spread) {
    return ((spread / oldSigma).log() +
            (oldSigma.square() + (oldMean - centre).square()) / (2 * spread.square()) - 0.5)
        .sum(2)
        .mean();
  };
  const at::Tensor excess = ((mean.abs() - 1).relu() / oldSigma).square().sum(2).mean() / 2;
  (-logLikelihood(mean, oldSigma) - logLikelihood(oldMean, sigma) +
   meanMultiplier * klFromOld(mean, oldSigma) + deviationMultiplier * klFromOld(oldMean, sigma) +
   excess)
      .backward();
  return {valuesOf(at::stack({klFromOld(mean, oldSigma), klFromOld(oldMean, sigma)})),
          valuesOf(parameters.grad()), valuesOf(logSigma.grad())};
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
