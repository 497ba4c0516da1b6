#include "core/learn/ddpg.h"
#include "core/learn/mpo.h"
#include "core/learn/ppo_loss.h"
#include "core/nn/adam.h"
#include "tests/instruction_sets.h"
#include "tests/nn/autograd_oracle.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

struct Workload {
  std::vector<int> sizes;
  int samples;
};

/// Widths and batches on both sides of every vector width, block and tile.
std::vector<Workload> awkwardShapes() {
  return {{{4, 64, 64, 2}, 1200},      {{1, 1, 2}, 1},   {{3, 17, 5}, 7}, {{5, 33, 19, 3}, 97},
          {{11, 70, 47, 130, 6}, 203}, {{7, 100, 3}, 95}};
}

std::vector<float> normals(size_t count, double sigma, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(sigma * random.normal());
  return values;
}

Mlp randomNetwork(const std::vector<int>& sizes, Random& random,
                  Activation activation = Activation::Tanh) {
  Mlp network(sizes, activation);
  network.initialize(random, 1);
  for (const Layer& layer : network.layers()) {
    for (int o = 0; o < layer.outputs; ++o)
      network.parameters()[layer.bias(o)] = normals(1, 0.3, random)[0];
  }
  return network;
}

/// Steps as a slightly different policy would have collected them, so that some are clipped.
Samples randomSamples(const Mlp& actor, const std::vector<float>& logDeviation, int count,
                      Random& random) {
  Samples samples;
  samples.resize(count, actor.sizes().front(), logDeviation.empty() ? 1 : actor.sizes().back());
  for (int row = 0; row < count; ++row)
    samples.observations.setRow(row, normals(actor.sizes().front(), 1.5, random));
  Rows<float> outputs;
  actor.forward(samples.observations, outputs);
  for (int row = 0; row < count; ++row) {
    std::vector<float> action(samples.actions.count());
    samples.logProbabilities[row] =
        sampleAction(outputs[row], logDeviation, random, action) + normals(1, 0.3, random)[0];
    samples.actions.setColumn(0, row, action);
  }
  samples.advantages = normals(padded(count), 1, random);
  samples.valueTargets = normals(padded(count), 1, random);
  return samples;
}

OracleProblem problemOf(const Mlp& network, const std::vector<float>& logDeviation,
                        const Samples& samples) {
  const auto list = [](const auto& values) {
    return std::vector<double>(values.begin(), values.end());
  };
  const int count = samples.observations.count();
  const auto column = [&](const std::vector<float>& values) {
    return list(std::span(values).first(count));
  };
  OracleProblem problem = {{},
                           list(network.parameters()),
                           list(logDeviation),
                           list(samples.observations.all()),
                           {},
                           column(samples.logProbabilities),
                           column(samples.advantages),
                           column(samples.valueTargets)};
  for (int row = 0; row < count; ++row) {
    for (int i = 0; i < samples.actions.count(); ++i)
      problem.actions.push_back(samples.actions[i][row]);
  }
  for (const Layer& layer : network.layers()) {
    problem.layers.push_back({layer.inputs, layer.outputs, layer.inputStride, layer.outputStride,
                              layer.weights, layer.biases, optionOf(layer.activation).name});
  }
  return problem;
}

/// The largest error, relative to the largest expected number.
double errorOf(const float* actual, const std::vector<double>& expected) {
  double error = 0;
  double scale = 1e-3;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!std::isfinite(actual[i])) return 1;
    error = std::max(error, std::abs(actual[i] - expected[i]));
    scale = std::max(scale, std::abs(expected[i]));
  }
  return error / scale;
}

}  // namespace

class KernelTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void criticMatchesAutograd_data() { addInstructionSetRows(); }
  void criticMatchesAutograd() {
    useInstructionSetOfRow();
    Random random(1, Purpose::Weights);
    for (auto [sizes, count] : awkwardShapes()) {
      sizes.back() = 1;
      const Mlp critic = randomNetwork(sizes, random);
      const Samples samples = randomSamples(critic, {}, count, random);
      const OracleResult expected = oracleCritic(problemOf(critic, {}, samples), false);
      Rows<float> values;
      AlignedFloats gradient;
      critic.forward(samples.observations, values);
      squaredErrorGradient(critic, samples.observations, {}, samples.valueTargets, gradient);
      VERIFY_NEAR(errorOf(values.data(), expected.outputs), 0, 1e-5);
      VERIFY_NEAR(errorOf(gradient.data(), expected.gradient), 0, 1e-5);
    }
  }

  void actorMatchesAutograd_data() { addInstructionSetRows(); }
  void actorMatchesAutograd() {
    useInstructionSetOfRow();
    Random random(2, Purpose::Weights);
    const PpoSettings settings = {.entropy = 0.05};
    for (const auto& [sizes, count] : awkwardShapes()) {
      for (const std::vector<float>& logDeviation :
           {std::vector<float>(), normals(sizes.back(), 0.3, random)}) {
        const Mlp actor = randomNetwork(sizes, random);
        const Samples samples = randomSamples(actor, logDeviation, count, random);
        const OracleResult expected =
            oracleActor(problemOf(actor, logDeviation, samples), settings.clip, settings.entropy);
        Rows<float> outputs;
        ActorGradient gradient;
        actor.forward(samples.observations, outputs);
        actorGradient(actor, logDeviation, samples, settings, gradient);
        QVERIFY(count < 90 || expected.clippedShare > 0.1);
        VERIFY_NEAR(errorOf(outputs.data(), expected.outputs), 0, 1e-5);
        VERIFY_NEAR(errorOf(gradient.network.data(), expected.gradient), 0, 1e-5);
        VERIFY_NEAR(errorOf(gradient.logDeviation.data(), expected.logDeviation), 0, 1e-5);
      }
    }
  }

  void dqnMatchesAutogradUnderEveryActivation_data() { addInstructionSetRows(); }
  void dqnMatchesAutogradUnderEveryActivation() {
    useInstructionSetOfRow();
    Random random(5, Purpose::Weights);
    for (int kind = 0; kind < std::ssize(options(Activation())); ++kind) {
      const Mlp network = randomNetwork({5, 33, 19, 3}, random, static_cast<Activation>(kind));
      const Samples samples = randomSamples(network, {}, 97, random);
      const OracleResult expected = oracleCritic(problemOf(network, {}, samples), true);
      Rows<float> values;
      AlignedFloats gradient;
      network.forward(samples.observations, values);
      squaredErrorGradient(network, samples.observations, samples.actions.all(),
                           samples.valueTargets, gradient);
      VERIFY_NEAR(errorOf(values.data(), expected.outputs), 0, 1e-5);
      VERIFY_NEAR(errorOf(gradient.data(), expected.gradient), 0, 1e-5);
    }
  }

  void ddpgMatchesAutograd_data() { addInstructionSetRows(); }
  void ddpgMatchesAutograd() {
    useInstructionSetOfRow();
    Random random(6, Purpose::Weights);
    for (const auto& [sizes, count] : awkwardShapes()) {
      const Mlp actor = randomNetwork(sizes, random, Activation::Silu);
      const Mlp critic =
          randomNetwork({sizes.front() + sizes.back(), 40, 21, 1}, random, Activation::Elu);
      const Samples samples = randomSamples(actor, {}, count, random);
      AlignedFloats gradient;
      ddpgActorGradient(actor, critic, samples.observations, gradient);
      const OracleResult expected = oracleDdpg(problemOf(actor, {}, samples),
                                               problemOf(critic, {}, samples), kSaturationCost);
      VERIFY_NEAR(errorOf(gradient.data(), expected.gradient), 0, 1e-5);
    }
  }

  void mpoMatchesAutograd() {
    constexpr int kSamples = 5;
    Random random(7, Purpose::Weights);
    for (const auto& [sizes, count] : awkwardShapes()) {
      const int size = sizes.back();
      const GaussianPolicy old = {randomNetwork(sizes, random), normals(size, 0.3, random)};
      const GaussianPolicy policy = {randomNetwork(sizes, random), normals(size, 0.3, random)};
      const Samples samples = randomSamples(policy.mean, {}, count, random);
      WeightedActions actions = {{}, {count * kSamples, size}, {count, kSamples}};
      old.mean.forward(samples.observations, actions.oldMeans);
      OracleProblem problem = problemOf(policy.mean, policy.logDeviation, samples);
      problem.actions.clear();
      for (int row = 0; row < actions.noise.count(); ++row) {
        actions.noise.setRow(row, normals(size, 1, random));
        actions.weights.all()[row] = normals(1, 1, random)[0];
        for (int i = 0; i < size; ++i) {
          problem.actions.push_back(actions.oldMeans[row / kSamples][i] +
                                    std::exp(double{old.logDeviation[i]}) * actions.noise[row][i]);
        }
      }
      weighActions(actions.weights, 0.3, 1);
      MpoGradient gradient;
      mpoGradient(old, policy, samples.observations, actions, {0.7, 4}, gradient);
      const std::vector<double> weights(actions.weights.all().begin(), actions.weights.all().end());
      const OracleResult expected =
          oracleMpo(problem, problemOf(old.mean, old.logDeviation, samples), weights, 0.7, 4);
      VERIFY_NEAR(errorOf(gradient.mean.data(), expected.gradient), 0, 1e-5);
      VERIFY_NEAR(errorOf(gradient.logDeviation.data(), expected.logDeviation), 0, 1e-5);
      VERIFY_NEAR(gradient.divergence.mean / expected.outputs[0], 1, 1e-5);
      VERIFY_NEAR(gradient.divergence.deviation / expected.outputs[1], 1, 1e-5);
    }
  }

  void tanhIsAccurate_data() { addInstructionSetRows(); }
  void tanhIsAccurate() {
    useInstructionSetOfRow();
    Mlp identity({1, 1, 1});
    for (const Layer& layer : identity.layers()) identity.parameters()[layer.weight(0, 0)] = 1;
    Rows<float> inputs(40'001, 1);
    for (int i = 0; i < inputs.count(); ++i) inputs[i][0] = static_cast<float>(i - 20'000) / 1000;
    Rows<float> outputs;
    identity.forward(inputs, outputs);
    for (int i = 0; i < inputs.count(); ++i)
      VERIFY_NEAR(outputs[i][0], std::tanh(double{inputs[i][0]}), 6e-7);
  }

  void aSampleDoesNotDependOnItsBatch_data() { addInstructionSetRows(); }
  void aSampleDoesNotDependOnItsBatch() {
    useInstructionSetOfRow();
    Random random(3, Purpose::Weights);
    const Mlp network = randomNetwork({5, 70, 33, 3}, random);
    const Rows<float> inputs = randomSamples(network, {}, 203, random).observations;
    Rows<float> together;
    network.forward(inputs, together);
    for (int row = 0; row < inputs.count(); ++row) {
      Rows<float> one(1, inputs.width());
      Rows<float> alone;
      one.setRow(0, inputs[row]);
      network.forward(one, alone);
      QVERIFY(std::ranges::equal(alone[0], together[row]));
    }
  }

  void adamMatchesLibTorch() {
    Random random(4, Purpose::Weights);
    const std::vector<float> start = normals(37, 1, random);
    std::vector<std::vector<float>> gradients;
    std::vector<float> parameters = start;
    Adam adam(parameters.size());
    for (int step = 0; step < 20; ++step) {
      // Every other gradient is long enough to be shortened.
      adam.step(parameters, gradients.emplace_back(normals(37, step % 2 == 0 ? 1 : 0.01, random)),
                0.01, 0.5);
    }
    VERIFY_NEAR(errorOf(parameters.data(), oracleAdam(start, gradients, 0.01, 0.5)), 0, 1e-6);
  }
};

QTEST_APPLESS_MAIN(KernelTest)
#include "kernel_test.moc"
