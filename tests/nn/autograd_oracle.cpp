#include "tests/nn/autograd_oracle.h"

#include <ATen/ATen.h>
#include <torch/optim/adam.h>

#include "core/nn/adam.h"

namespace ballast::test {
namespace {

at::Tensor tensorOf(std::span<const float> values) {
  std::vector<double> copy(values.begin(), values.end());
  return torch::from_blob(copy.data(), {std::ssize(copy)}, at::kDouble).clone();
}

at::Tensor tensorOf(const Rows<float>& rows) {
  return tensorOf({rows.data(), static_cast<size_t>(rows.count()) * rows.width()})
      .view({rows.count(), rows.width()});
}

std::vector<double> valuesOf(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.detach().contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

at::Tensor forward(const Mlp& network, const at::Tensor& parameters, at::Tensor x) {
  for (const Layer& layer : network.layers()) {
    const at::Tensor weights = parameters.as_strided(
        {layer.inputs, layer.outputs}, {layer.inputStride, layer.outputStride}, layer.weights);
    x = x.matmul(weights) + parameters.slice(0, layer.biases, layer.biases + layer.outputs);
    if (&layer != &network.layers().back()) x = x.tanh();
  }
  return x;
}

}  // namespace

OracleResult oracleCritic(const Mlp& critic, const Samples& samples) {
  const at::Tensor parameters = tensorOf(critic.parameters()).requires_grad_();
  const at::Tensor values = forward(critic, parameters, tensorOf(samples.observations));
  (at::mse_loss(values.squeeze(1), tensorOf(samples.valueTargets)) / 2).backward();
  return {valuesOf(values), valuesOf(parameters.grad())};
}

OracleResult oracleActor(const Mlp& actor, const std::vector<float>& logDeviation,
                         const Samples& samples, const PpoSettings& settings) {
  const at::Tensor parameters = tensorOf(actor.parameters()).requires_grad_();
  const at::Tensor logSigma = tensorOf(logDeviation).requires_grad_();
  const at::Tensor outputs = forward(actor, parameters, tensorOf(samples.observations));
  const at::Tensor actions = tensorOf(samples.actions);
  at::Tensor logProbability;
  at::Tensor entropy;
  if (logDeviation.empty()) {
    const at::Tensor all = outputs.log_softmax(1);
    logProbability = all.gather(1, actions.to(at::kLong)).squeeze(1);
    entropy = -(all.exp() * all).sum(1).mean();
  } else {
    logProbability = (-((actions - outputs) / logSigma.exp()).square() / 2 - logSigma).sum(1);
    entropy = logSigma.sum();
  }
  const at::Tensor ratio = (logProbability - tensorOf(samples.logProbabilities)).exp();
  const at::Tensor advantage = tensorOf(samples.advantages);
  const at::Tensor clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage;
  (-at::min(ratio * advantage, clipped).mean() - settings.entropy * entropy).backward();
  return {valuesOf(outputs), valuesOf(parameters.grad()),
          logDeviation.empty() ? std::vector<double>() : valuesOf(logSigma.grad()),
          (clipped < ratio * advantage).to(at::kDouble).mean().item<double>()};
}

std::vector<double> oracleAdam(const std::vector<float>& start,
                               const std::vector<std::vector<float>>& gradients,
                               double learningRate, double maxNorm) {
  const at::Tensor parameters = tensorOf(start).requires_grad_();
  torch::optim::Adam adam({parameters},
                          torch::optim::AdamOptions(learningRate).eps(Adam::kEpsilon));
  for (const std::vector<float>& gradient : gradients) {
    parameters.mutable_grad() = tensorOf(gradient).unsqueeze(0).renorm(2, 0, maxNorm).squeeze(0);
    adam.step();
  }
  return valuesOf(parameters);
}

}  // namespace ballast::test
