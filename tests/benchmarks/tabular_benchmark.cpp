// Times robust solves of random MDPs with 10 actions and 20 successors, at gamma 0.95 and to 1e-6.
// With a file name as its argument, it writes the MDP of 10,000 states there instead.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/tabular/dynamic_programming.h"
#include "core/tabular/mdp_csv.h"
#include "tests/benchmarks/peak.h"
#include "tests/tabular/random_mdp.h"

namespace ballast::test {
namespace {

double medianSeconds(const std::function<void()>& work) {
  std::array<double, 3> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[1];
}

void timeSolve(const std::string& name, const Mdp& mdp, const Ambiguity& ambiguity) {
  fmt::print("{:<44}", fmt::format("{}, {} states", name, mdp.stateCount()));
  for (const int threads : {1, 0}) {
    withThreads(threads, [&] {
      fmt::print(" {:>9.3f} s", medianSeconds([&] {
                   solveInfiniteHorizon({mdp, ambiguity, 0.95}, Solution::start(mdp));
                 }));
    });
  }
  fmt::print("\n");
  std::fflush(stdout);
}

Mdp sized(int states, int terminals = 0) {
  return randomMdp(states, 10, 20, Random(1, {}), terminals);
}

void measure() {
  fmt::print(
      "fp32 peak: {:.0f} GFLOP/s a core. Each time is the median of 3 runs, at radius 0.2.\n\n",
      measurePeak() / 1e9);
  fmt::print("{:<44} {:>11} {:>11}\n", "", "one core", "all cores");
  const Mdp usual = sized(10'000);
  timeSolve("L1", usual, {SetKind::L1, 0.2});
  timeSolve("L1", sized(100'000), {SetKind::L1, 0.2});
  timeSolve("L1 with a terminal state", sized(10'000, 1), {SetKind::L1, 0.2});
  timeSolve("s-rectangular L1", usual, {SetKind::L1, 0.2, Rectangularity::State});
  for (const SetKind kind :
       {SetKind::Interval, SetKind::Entropy, SetKind::Likelihood, SetKind::Finite}) {
    timeSolve(optionOf(kind).label, usual, {kind, 0.2});
  }
  for (const SetKind kind : {SetKind::Ellipsoid, SetKind::Parallelepiped})
    timeSolve(optionOf(kind).label, sized(300), {kind, 0.2});
  const std::string csv = mdpCsv(usual);
  fmt::print("{:<44} {:>9.3f} s\n",
             fmt::format("Reading {} rows, {} MB", usual.next.size(), csv.size() / kMegabyte),
             medianSeconds([&] {
               std::istringstream text(csv);
               readMdp(text, "");
             }));
}

}  // namespace
}  // namespace ballast::test

int main(int argc, char** argv) {
  using namespace ballast;
  if (argc > 1) {
    writeFile(argv[1], mdpCsv(test::sized(10'000)));
  } else {
    test::measure();
  }
}
