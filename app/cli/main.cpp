#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/base/version.h"
#include "core/exchange/torchscript.h"
#include "core/project/reference.h"

namespace ballast::cli {
namespace {

constexpr const char* kPolicyHelp =
    "A .policy file, a Stable-Baselines3 .zip, ONNX or TorchScript.";

void addThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Default: one for each core.")
      ->check(CLI::Range(1, 1024));
}

void addTrust(CLI::App& command) {
  command.add_flag_callback(
      "--trust-torchscript", TorchProgram::trustAll,
      "Run TorchScript that is no plain MLP. Such a file can do whatever you can.");
}

void addPolicyCommands(CLI::App& app) {
  const auto files = std::make_shared<std::array<std::string, 2>>();
  const auto add = [&](const char* name, const char* help,
                       void (*action)(const std::string&, const std::string&)) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("--policy", files->at(0), kPolicyHelp)->required();
    command->callback([files, action] { action(files->at(0), files->at(1)); });
    return command;
  };
  CLI::App* acting = add("act", "Print a policy's greedy action for each observation.", act);
  acting->add_option("observations", files->at(1), "A CSV file with obs_0, obs_1 and so on.")
      ->required();
  addTrust(*acting);
  add("export", "Save a policy as ONNX or TorchScript.", convert)
      ->add_option("--out", files->at(1), "A .onnx, .pt or .policy file.")
      ->required();
}

void addRun(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App* command = app.add_subcommand("run", "Train and evaluate a project's agents.");
  command->add_option("project", arguments->project, "The project file.")->required();
  command->add_option("--out", arguments->out, "The run folder. A second run does what is missing.")
      ->required();
  addThreads(*command, arguments->threads);
  command
      ->add_option("--set", arguments->overrides,
                   "Change a setting, such as seeds=10 or agent.PPO.ppo.gamma=0.99.")
      ->allow_extra_args(false);
  command->add_option("--shard", arguments->shard, "Do only part I of N, written I/N.");
  command->footer("`ballast-cli settings` lists every setting.");
  addTrust(*command);
  command->callback([arguments] { run(*arguments); });
}

void addRollout(CLI::App& app) {
  const auto arguments = std::make_shared<RolloutArguments>();
  CLI::App* command = app.add_subcommand("rollout", "Print one episode as CSV.");
  command->add_option("--task", arguments->task, "A task's name, or a mechanism file.")->required();
  command->add_option("--preset", arguments->preset, "thesis or gymnasium.");
  command->add_option("--engine", arguments->engine, "ode or bullet.");
  command->add_option("--actions", arguments->actions, "discrete, continuous or position.");
  command->add_option("--param", arguments->parameters, "A parameter, such as pole_mass=0.5.");
  command->add_option("--set", arguments->overrides, "A task setting, such as gap.motor_lag=0.");
  command->add_option("--state", arguments->state, "The first state, as a,b,...");
  CLI::Option_group* actor = command->add_option_group("Who acts");
  actor->add_option("--policy", arguments->policy, kPolicyHelp);
  actor->add_option("--action", arguments->action,
                    "One action for every step: an index, or a,b,...");
  actor->require_option(1);
  command->add_option("--steps", arguments->steps, "At most this many. Default: the time limit.")
      ->check(CLI::Range(0, 10'000'000));
  command->add_option("--seed", arguments->seed, "Decides the first state and any pushes.")
      ->check(CLI::Range(0, 2'000'000'000));
  addTrust(*command);
  command->callback([arguments] { rollout(*arguments); });
}

void addSolve(CLI::App& app) {
  const auto arguments = std::make_shared<SolveArguments>();
  CLI::App* command =
      app.add_subcommand("solve", "Solve a robust MDP, and print state,value,action.");
  command->add_option("mdp", arguments->file, "A CSV file in CRAAM's format.")->required();
  command->add_option(
      "--ambiguity", arguments->ambiguity,
      "l1, interval, kl, likelihood, ellipsoid, parallelepiped or finite. Default: none.");
  command->add_option("--radius", arguments->radius, "The set's size.");
  command->add_option("--gamma", arguments->gamma, "The discount. Default: 0.95.");
  command->add_option("--horizon", arguments->horizon, "Steps. Default: infinite.")
      ->check(CLI::Range(1, 10'000'000));
  command->add_option("--rectangular", arguments->rectangular,
                      "sa, or s for one L1 budget a state.");
  command->add_option("--tolerance", arguments->tolerance, "The certified error. Default: 1e-6.");
  addThreads(*command, arguments->threads);
  command->callback([arguments] { solve(*arguments); });
}

int runCommandLine(int argc, char** argv) {
  CLI::App app("Ballast: a workbench for robust reinforcement learning.", "ballast-cli");
  app.set_version_flag("--version", version());
  app.require_subcommand(1);
  addRun(app);
  addRollout(app);
  addPolicyCommands(app);
  addSolve(app);
  app.add_subcommand("settings", "List every setting of project and mechanism files.")
      ->callback([] { fmt::print("{}", settingsReference()); });
  app.add_subcommand("worker")->group("")->callback(serve);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInputStatus;
  }
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "output");
  return 0;
}

}  // namespace
}  // namespace ballast::cli

int main(int argc, char** argv) {
  return ballast::exitStatusOf("ballast-cli",
                               [&] { return ballast::cli::runCommandLine(argc, argv); });
}
