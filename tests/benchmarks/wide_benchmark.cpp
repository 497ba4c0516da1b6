// Times the two programs as a user runs them, on small and large inputs, and prints a Markdown
// table. An argument keeps only the rows that have it in their name.
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QTemporaryDir>
#include <chrono>
#include <thread>

#include "tests/benchmarks/peak.h"
#include "tests/support.h"

namespace ballast::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Cost {
  double seconds = 0;
  int64_t megabytes = 0;
};

Cost costOf(Words command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_WRONLY, 0);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = posix_spawn(&child, arguments[0], &quiet, nullptr, arguments.data(), environ);
  rusage usage{};
  if (status == 0) wait4(child, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&quiet);
  if (status != 0)
    throw std::runtime_error(fmt::format("this failed: {}", fmt::join(command, " ")));
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          usage.ru_maxrss / 1024};
}

/// A forward pass of a CartPole network with two hidden layers.
double passFlop(int width) { return 2.0 * width * (4 + width + 1.5); }

class Wide {
 public:
  explicit Wide(std::string filter) : filter_(std::move(filter)) {
    fmt::print(
        "fp32 peak: {:.0f} GFLOP/s on {} cores.\n\n| Job | Seconds | MB | Of peak "
        "|\n|---|---|---|---|\n",
        peak_ / 1e9, std::thread::hardware_concurrency());
  }

  void tasks() {
    for (const Option& task : taskOptions()) {
      for (const std::string engine : {"ode", "bullet"}) {
        if (task.name == kCustomTask) continue;
        const int steps = engine == "ode" ? 30 : 5;
        const Words settings = {"task.name=" + task.name, "task.engine=" + engine,
                                fmt::format("agent.ppo.iterations={}", steps)};
        run(fmt::format("PPO, {} on {}, {} iterations", task.label,
                        engine == "ode" ? "ODE" : "Bullet", steps),
            settings, steps * 9600 * 51 * passFlop(64));
      }
    }
  }

  void learners() {
    for (const std::string learner : {"dqn", "ddpg", "mpo"}) {
      for (const int models : {0, 16}) {
        Words settings = {"agent.learner=" + learner,
                          fmt::format("agent.{}.iterations=10", learner),
                          learner == "dqn" ? "task.actions=discrete" : "task.actions=continuous"};
        if (models > 0) settings.emplace_back("agent.robustness=robust");
        const int passes =
            learner == "dqn" ? 4 + models : (learner == "ddpg" ? 11 + 2 * models : 18 + 3 * models);
        run(fmt::format("`{}`, 5000 updates, {}", learner, models > 0 ? "16 models" : "nominal"),
            settings, 5000.0 * 128 * passes * passFlop(64));
      }
    }
  }

  void widths() {
    for (const int width : {32, 100, 256, 400}) {
      const int iterations = std::max(2, 160'000 / (width * width));
      run(fmt::format("PPO, {0} × {0}, {1} iterations", width, iterations),
          {fmt::format("agent.ppo.hidden=[{0}, {0}]", width),
           fmt::format("agent.ppo.iterations={}", iterations)},
          iterations * 9600 * 50 * passFlop(width));
    }
    for (const int models : {1, 10, 100}) {
      run(fmt::format("PPO-RMDP, 20 iterations, K = {}", models),
          {"agent.robustness=robust", "agent.ppo.iterations=20",
           fmt::format("agent.models={}", models)},
          20 * 9600 * (50 + models) * passFlop(64));
    }
  }

  /// On Gymnasium's Pendulum every episode has 200 steps, so the work is known.
  void grids() {
    const auto sweep = [&](const std::string& what, int side, int episodes, const std::string& x,
                           const std::string& y, Words settings) {
      std::vector<double> points(side);
      for (int i = 0; i < side; ++i) points[i] = 0.5 + 1.0 * i / side;
      settings.insert(
          settings.end(),
          {"task.name=pendulum", "task.preset=gymnasium", "agent.ppo={ iterations = 1, steps = 2 }",
           fmt::format("sweep=[{{ episodes = {}, x = {{ over = '{}', values = [{}] }}, y = {{ over "
                       "= '{}', values = [{}] }} }}]",
                       episodes, x, fmt::join(points, ","), y, fmt::join(points, ","))});
      run(fmt::format("Pendulum {0}, {1} × {1} cells of {2}", what, side, episodes), settings,
          200.0 * side * side * episodes * passFlop(64));
    };
    sweep("sweep", 3, 50, "mass", "length", {});
    sweep("sweep", 20, 20, "mass", "length", {});
    sweep("sweep", 63, 20, "mass", "length", {});
    sweep("sweep", 200, 2, "mass", "length", {});
    sweep("noise sweep", 20, 100, "observation_noise", "action_noise", {});
  }

  void seeds() {
    for (const int seeds : {1, 50, 500}) {
      const std::string count = seeds == 1 ? "1 seed" : fmt::format("{} seeds", seeds);
      const std::string name = fmt::format("{} of 2400 steps, each with a sweep", count);
      if (!run(name,
               {fmt::format("seeds={}", seeds), "agent.ppo={ iterations = 2, steps = 1200 }",
                "sweep=[{ episodes = 2 }]"},
               0))
        continue;
      report("The same again, with nothing to compute", costOf(lastRun_));
      report("Its report as a PDF",
             costOf({(fs::path(BALLAST_CLI).parent_path() / "ballast").string(), "--report",
                     lastRun_[4], "--out", inFolder("report.pdf")}));
    }
  }

  void policies() {
    const auto sample = [](const std::string& name) {
      return sourcePath("tests/data/policies/" + name).string();
    };
    const auto time = [&](const std::string& name, const Words& command) {
      if (wanted(name)) report(name, costOf(command));
    };
    time("Start-up", {BALLAST_CLI, "--version"});
    for (const std::string name : {"sac.zip", "sac.onnx", "sac.pt"}) {
      time(fmt::format("`act` with a `{}` file", fs::path(name).extension().string()),
           {BALLAST_CLI, "act", "--policy", sample(name), sample(name + ".expected.csv")});
    }
    for (const std::string name : {"out.onnx", "out.pt"}) {
      time(
          fmt::format("`export` to `{}`", fs::path(name).extension().string()),
          {BALLAST_CLI, "export", "--policy", sample("ppo-cartpole.zip"), "--out", inFolder(name)});
    }
    const std::string imported = fmt::format("agent=[{{ name = 'A', policy = {} }}]",
                                             quotedText(sample("ppo-cartpole.zip")));
    run("Breaking points of an imported CartPole policy",
        {imported, "breaking_points.enabled=true"}, 0);
    const std::string balanced =
        "sweep=[{ episodes = 50000, x = { over = 'all_masses', values = [1, 1.1] } }]";
    run("20 million steps of that policy", {imported, balanced}, 2e7 * passFlop(64));
  }

 private:
  bool wanted(const std::string& name) const { return name.find(filter_) != std::string::npos; }
  std::string inFolder(const std::string& name) const {
    return folder_.filePath(name.c_str()).toStdString();
  }

  void report(const std::string& name, Cost cost, double flop = 0) const {
    fmt::print("| {} | {:.3g} | {} | {} |\n", name, cost.seconds, cost.megabytes,
               flop > 0 ? fmt::format("{:.0f} %", 100 * flop / cost.seconds / peak_) : "");
    std::fflush(stdout);
  }

  bool run(const std::string& name, const Words& settings, double flop) {
    if (!wanted(name)) return false;
    writeFile(inFolder("project.toml"),
              "seeds = 1\n[task]\nname = 'cartpole'\n[[agent]]\nname = 'A'\nppo.target_kl = "
              "0\nuncertainty = { mass = {}, length = {} }\n");
    lastRun_ = {BALLAST_CLI, "run", inFolder("project.toml"), "--out",
                inFolder(fmt::format("run{}", ++runs_))};
    for (const std::string& setting : settings) lastRun_.insert(lastRun_.end(), {"--set", setting});
    report(name, costOf(lastRun_), flop);
    return true;
  }

  std::string filter_;
  double peak_ = measurePeak() * std::thread::hardware_concurrency();
  QTemporaryDir folder_;
  Words lastRun_;
  int runs_ = 0;
};

}  // namespace
}  // namespace ballast::test

int main(int argc, char** argv) {
  ballast::test::Wide wide(argc > 1 ? argv[1] : "");
  wide.tasks();
  wide.learners();
  wide.widths();
  wide.grids();
  wide.seeds();
  wide.policies();
}
