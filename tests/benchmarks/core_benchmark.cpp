// Prints the core's rates beside the machine's peak. An argument keeps only the rows that have it
// in their name; "avx2" as a second one turns AVX-512 off.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "core/base/parallel.h"
#include "core/evaluate/sweep.h"
#include "core/learn/ppo.h"
#include "core/tasks/catalog.h"
#include "tests/benchmarks/peak.h"

namespace ballast {
namespace {

constexpr double kFlopPerTrainingStep = 0.43e6;  // workload W, by convention
constexpr double kFlopPerAction = 2 * (4 * 64 + 64 * 64 + 64 * 2);

/// Counts the steps that a sweep takes.
struct CountingPolicy final : Policy {
  explicit CountingPolicy(const Policy& policy) : inner(policy) {}
  void act(const Rows<float>& observations, std::span<Random> streams,
           Rows<float>& actions) const override {
    steps += observations.count();
    inner.act(observations, streams, actions);
  }
  const Policy& inner;
  mutable std::atomic<int64_t> steps = 0;
};

class Benchmarks {
 public:
  explicit Benchmarks(std::string filter) : filter_(std::move(filter)), peak_(measurePeak()) {
    fmt::print("fp32 peak: {:.0f} GFLOP/s a core, {} cores. Each rate is the median of 5 runs.\n\n",
               peak_ / 1e9, cores_);
    fmt::print("{:<58} {:>12} {:>8}\n", "", "steps/s", "of peak");
  }

  void training() {
    const Task task(defaultTaskSettings("cartpole"));
    const PpoSettings workload = {.targetKl = 0};
    const Uncertainty uncertainty = {{"pole_mass", {}}, {"pole_half_length", {}}};
    const auto train = [&](Robustness kind) {
      trainPpo(task, workload, {.kind = kind, .uncertainty = uncertainty}, {});
      return 1.0 * workload.iterations * workload.steps;
    };
    report("Workload W, one core", 1, kFlopPerTrainingStep,
           [&] { return train(Robustness::Nominal); });
    report("Workload W, one training on two cores", 2, kFlopPerTrainingStep,
           [&] { return train(Robustness::Nominal); });
    report("W as PPO-DR, one core", 1, kFlopPerTrainingStep,
           [&] { return train(Robustness::Randomized); });
    report("W as PPO-RMDP with 16 models, one core", 1, kFlopPerTrainingStep + 16 * kFlopPerAction,
           [&] { return train(Robustness::Robust); });
    report("W, one seed on each core", cores_, kFlopPerTrainingStep, [&] {
      parallelFor(cores_, [&](int /*seed*/) { train(Robustness::Nominal); });
      return 1.0 * cores_ * workload.iterations * workload.steps;
    });
  }

  /// Whole trainings, counted in updates. The first and the fourth have Stable-Baselines3's sizes.
  void replay() {
    const auto time = [&](const char* name, Learner learner, ReplaySettings replay) {
      replay.activation = Activation::Relu;
      const Task task(defaultTaskSettings(learner == Learner::Dqn ? "cartpole" : "pendulum",
                                          Preset::Gymnasium));
      const LearnerSettings settings = {learner, {}, {replay}, {replay}, {replay}};
      report(fmt::format("{} updates, {}, batch {}, one core", name,
                         fmt::join(replay.hidden, " x "), replay.batch),
             1, 0, [&] {
               train(task, settings, {}, {});
               return 1.0 * replay.iterations * replay.updates;
             });
    };
    time("DQN", Learner::Dqn, {.iterations = 10, .steps = 4000, .updates = 1000, .batch = 32});
    time("DQN", Learner::Dqn,
         {.iterations = 1, .steps = 4000, .updates = 1000, .batch = 128, .hidden = {256, 256}});
    time("DDPG", Learner::Ddpg, {.iterations = 4, .steps = 1000, .updates = 1000});
    time("DDPG", Learner::Ddpg,
         {.iterations = 1, .steps = 300, .updates = 300, .batch = 256, .hidden = {400, 300}});
    time("MPO", Learner::Mpo, {.iterations = 2, .steps = 1000, .updates = 1000});
  }

  void sweeps() {
    const Task task(defaultTaskSettings("cartpole"));
    std::optional<MlpPolicy> policy;
    for (Sweep sweep : {systemSweep(task, "system"), noiseSweep(task, "noise"),
                        systemSweep(task, "Bullet system", Engine::Bullet)}) {
      if (sweep.engine == Engine::Ode) sweep.episodes = 500;
      const std::string name = fmt::format("CartPole {} sweep, all cores", sweep.name);
      if (wanted(name) && !policy) policy = trainPpo(task, {}, {}, {}).policy;
      report(name, cores_, kFlopPerAction, [&] {
        const CountingPolicy counting(*policy);
        runSweep(task, counting, sweep, {});
        return static_cast<double>(counting.steps);
      });
    }
  }

  /// Control steps under random actions, restarts included.
  void simulator(const std::string& name, Engine engine) {
    const Task task(defaultTaskSettings(name));
    const TestWorld world(task, {task.nominalValues()}, engine);
    const std::string title =
        fmt::format("{} on {}, {} s in {}+ substeps, one core", task.spec().title,
                    optionOf(engine).label, world.model().timeStep, world.model().substeps);
    report(title, 1, 0, [&] {
      const int batch = 48;
      const int rounds = engine == Engine::Ode ? 3000 : 300;
      const RandomPolicy policy(task.actionSpace());
      Episodes episodes(task, engine);
      int started = 0;
      while (started < batch) episodes.add(world.start(1, started++));
      Rows<float> actions;
      for (int round = 0; round < rounds; ++round) {
        policy.act(episodes.observations(), episodes.streams(), actions);
        episodes.command(actions);
        episodes.advance();
        for (int row = 0; row < batch; ++row) {
          if (episodes.finished(row)) episodes.restart(row, world.start(1, started++));
        }
      }
      return 1.0 * batch * rounds;
    });
  }

 private:
  bool wanted(const std::string& name) const { return name.find(filter_) != std::string::npos; }

  /// `work` returns the steps that it took.
  void report(const std::string& name, int threads, double flopPerStep,
              const std::function<double()>& work) const {
    if (!wanted(name)) return;
    std::array<double, 5> rates{};
    withThreads(threads, [&] {
      for (double& rate : rates) {
        const auto start = std::chrono::steady_clock::now();
        const double steps = work();
        rate =
            steps / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      }
    });
    std::ranges::sort(rates);
    const double rate = rates[rates.size() / 2];
    const double share = 100 * rate * flopPerStep / (peak_ * threads);
    fmt::print("{:<58} {:>11.{}f}k {:>8}\n", name, rate / 1000, rate < 1e5 ? 2 : 0,
               flopPerStep > 0 ? fmt::format("{:.1f} %", share) : "");
    std::fflush(stdout);
  }

  std::string filter_;
  double peak_;
  int cores_ = static_cast<int>(std::thread::hardware_concurrency());
};

}  // namespace
}  // namespace ballast

int main(int argc, char** argv) {
  using namespace ballast;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() > 1 && arguments[1] == "avx2") hwy::SetSupportedTargetsForTest(HWY_AVX2);
  Benchmarks benchmarks(arguments.empty() ? "" : arguments[0]);
  benchmarks.training();
  benchmarks.replay();
  benchmarks.sweeps();
  for (const Option& task : taskOptions()) {
    if (task.name == kCustomTask) continue;
    for (const Engine engine : {Engine::Ode, Engine::Bullet})
      benchmarks.simulator(task.name, engine);
  }
}
