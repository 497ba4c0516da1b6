#include "core/jobs/job.h"

#include <fmt/format.h>

#include <chrono>
#include <mutex>

#include "core/base/parallel.h"
#include "core/jobs/cost.h"
#include "core/learn/warm_start.h"
#include "core/project/policy_file.h"

namespace ballast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Job {
 public:
  Job(Results& results, const PieceStore& store, const JobOptions& options)
      : results_(results), store_(store), options_(options) {}

  void run() {
    const std::vector<std::vector<Piece>> chains = plan();
    std::stop_source failure;
    const std::stop_callback forward(options_.stop, [&] { failure.request_stop(); });
    stop_ = failure.get_token();
    std::exception_ptr firstError;
    parallelFor(static_cast<int>(chains.size()), [&](int chain) {
      try {
        for (const Piece piece : chains[chain]) compute(piece);
      } catch (...) {
        // The first error stops the other threads, whose own Cancelled must not hide it.
        const std::scoped_lock lock(mutex_);
        if (!firstError) firstError = std::current_exception();
        failure.request_stop();
      }
    });
    if (firstError) std::rethrow_exception(firstError);
  }

 private:
  /// A chain is one seed of one agent: its training, and then all that needs its policy.
  int chainOf(Piece piece) const {
    int root = piece.setup;
    while (results_.setups()[root].parent >= 0) root = results_.setups()[root].parent;
    return root * results_.project().seeds + piece.repeat;
  }

  /// The missing pieces, in their chains.
  std::vector<std::vector<Piece>> plan() {
    std::vector<Piece> wanted = results_.missing();
    const Shard shard = options_.shard;
    std::erase_if(wanted, [&](Piece piece) {
      return !options_.scope.covers(results_, piece) ||
             chainOf(piece) % shard.count != shard.index % shard.count;
    });
    parallelFor(static_cast<int>(wanted.size()), [&](int i) {
      throwIfStopped(options_.stop);
      store_.load(results_, wanted[i]);
    });
    // Every agent's first seed comes first, so that all the charts have something early.
    std::ranges::stable_sort(wanted, {},
                             [&](Piece piece) { return std::pair(piece.repeat, chainOf(piece)); });
    std::vector<std::vector<Piece>> chains;
    for (const Piece piece : wanted) {
      if (results_.has(piece)) continue;
      const bool continues = !chains.empty() && chainOf(chains.back()[0]) == chainOf(piece);
      (continues ? chains.back() : chains.emplace_back()).push_back(piece);
      totalCost_ += likelyCost(results_.setups()[piece.setup], piece.sweep);
    }
    start_ = Clock::now();
    return chains;
  }

  void compute(Piece piece) {
    throwIfStopped(stop_);
    results_.set(piece, std::make_shared<const PieceContent>(contentOf(piece)));
    store_.save(results_, piece);
    const std::scoped_lock lock(mutex_);
    if (options_.onPieceDone) options_.onPieceDone(piece);
  }

  PieceContent contentOf(Piece piece) {
    const Setup& setup = results_.setups()[piece.setup];
    if (const Failure* failure = results_.failure(
            piece.isTraining() && setup.parent >= 0 ? setup.parent : piece.setup, piece.repeat))
      return *failure;
    if (!piece.isTraining()) return test(piece);
    if (setup.agent.source == Agent::Source::File) return imported(setup);
    try {
      return trainingOf(piece);
    } catch (const LossNotFinite& error) {
      return Failure{error.what()};
    }
  }

  Training trainingOf(Piece piece) {
    const Setup& setup = results_.setups()[piece.setup];
    const Agent& agent = setup.agent;

    const uint32_t seed = results_.seedOf(piece.repeat);
    const double cost = likelyCost(setup, piece.sweep) / (agent.learner.iterations() + 1);
    Clock::time_point lastSnapshot;
    std::vector<CurvePoint> tested;
    const auto onIteration = [&](const Training& training) {
      report(piece, cost);
      if (setup.racer >= 0) return tested.push_back(testNominally(*setup.task, training, seed));
      if (!options_.onSnapshot || Clock::now() - lastSnapshot < 100ms) return;
      lastSnapshot = Clock::now();
      const std::scoped_lock lock(mutex_);
      options_.onSnapshot(piece, training);
    };
    const std::optional<Training> start = startOf(piece);
    Training training = train(*setup.task, agent.learner, agent.robustness,
                              {seed, stop_, onIteration, start ? &*start : nullptr});
    if (setup.racer >= 0) training.curve = std::move(tested);
    return training;
  }

  std::optional<Training> startOf(Piece piece) const {
    const Setup& setup = results_.setups()[piece.setup];
    if (setup.parent < 0) return std::nullopt;
    const Training* parent = results_.training(setup.parent, piece.repeat);
    if (parent == nullptr)
      throw InputError(setup.agent.name +
                       " cannot train on from a TorchScript program, only from a plain MLP");
    if (setup.racer >= 0) return *parent;
    if (!parent->policy.fits(*setup.task))
      throw InputError(setup.agent.name + " trains on from a policy that does not fit its task");
    return warmStart(*setup.task, setup.agent.learner.ppo, parent->policy,
                     results_.seedOf(piece.repeat));
  }

  /// A race is scored by tests. Training's own returns would not do: the first episodes to end
  /// are the failures, which would hide a good policy's head start.
  CurvePoint testNominally(const Task& task, const Training& training, uint32_t seed) const {
    const Sweep nominal = {
        .engine = task.settings().engine, .episodes = 10, .x = {"all_masses", {1}, true}};
    CurvePoint point = training.curve.empty() ? CurvePoint{} : training.curve.back();
    point.score = gridMean(runSweep(task, training.policy, nominal, {seed, stop_}));
    return point;
  }

  static PieceContent imported(const Setup& setup) {
    FittedPolicy policy = loadPolicyFor(setup.agent.policyFile, *setup.task);
    if (policy.checksum != setup.agent.policyChecksum) {
      throw InputError(setup.agent.policyFile.string() +
                       " has changed since the project was opened");
    }
    return std::move(policy.content);
  }

  PieceContent test(Piece piece) {
    const Setup& setup = results_.setups()[piece.setup];
    const double cost = likelyCost(setup, piece.sweep);
    const std::shared_ptr<const Policy> policy = results_.policy(piece.setup, piece.repeat);
    const SweepOptions options = {results_.seedOf(piece.repeat), stop_,
                                  [&](double share) { report(piece, share * cost); }};
    if (piece.isSweep()) return runSweep(*setup.task, *policy, setup.sweeps[piece.sweep], options);
    return findBreakingPoints(*setup.task, *policy, setup.breaking.value(), options);
  }

  void report(Piece piece, double cost) {
    const std::scoped_lock lock(mutex_);
    doneCost_ += cost;
    const Clock::time_point now = Clock::now();
    if (!options_.onProgress || now - lastReport_ < 100ms) return;
    lastReport_ = now;
    const Setup& setup = results_.setups()[piece.setup];
    Progress progress = {.share = std::min(1.0, doneCost_ / totalCost_)};
    if (now - start_ > 500ms) {
      const std::chrono::duration<double> elapsed = now - start_;
      progress.secondsLeft = elapsed.count() * (1 - progress.share) / progress.share;
    }
    const char* search = piece.isTraining() ? "training" : "breaking points";
    progress.activity =
        fmt::format("{}, seed {}: {}", setup.agent.name, results_.seedOf(piece.repeat),
                    piece.isSweep() ? "sweep " + setup.sweeps[piece.sweep].name : search);
    options_.onProgress(progress);
  }

  Results& results_;
  const PieceStore& store_;
  const JobOptions& options_;
  std::stop_token stop_;
  double totalCost_ = 0;
  Clock::time_point start_;

  std::mutex mutex_;
  double doneCost_ = 0;
  Clock::time_point lastReport_;
};

}  // namespace

void runJob(Results& results, const PieceStore& store, const JobOptions& options) {
  Job(results, store, options).run();
}

}  // namespace ballast
