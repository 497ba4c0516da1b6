#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

#include "app/cli/commands.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/jobs/job.h"
#include "core/project/project_file.h"
#include "core/project/run_folder.h"
#include "core/project/tables.h"
#include "core/report/report_tables.h"

namespace ballast::cli {
namespace {

Shard parseShard(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string> parts = split(text, '/');
  const double index = parseNumber(parts.front()).value_or(-1);
  const double count = parseNumber(parts.back()).value_or(0);
  if (parts.size() != 2 || !(index >= 0 && index <= count && count >= 1 && count <= 1e6) ||
      index != std::floor(index) || count != std::floor(count)) {
    throw InputError(
        fmt::format("--shard {}: write I/N, with I from 1 to N or from 0 to N-1", text));
  }
  return {static_cast<int>(index), static_cast<int>(count)};
}

/// A bar that redraws itself in a terminal, and a line for each tenth in a log file.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(const Progress& progress) {
    constexpr int kWidth = 20;
    const int tenth = static_cast<int>(progress.share * 10);
    if (!terminal_ && (tenth == lastTenth_ || !progress.secondsLeft)) return;
    lastTenth_ = tenth;
    const std::string left =
        progress.secondsLeft ? durationText(*progress.secondsLeft) + " left" : "";
    const std::string line =
        fmt::format("[{:.<{}}] {:3.0f}%  {:<16} {:.34}",
                    std::string(static_cast<int>(progress.share * kWidth), '#'), kWidth,
                    100 * progress.share, left, progress.activity);
    fmt::print(stderr, fmt::runtime(terminal_ ? "\r{}\033[K" : "{}\n"), line);
  }

 private:
  bool terminal_ = isatty(fileno(stderr)) != 0;
  int lastTenth_ = -1;
};

void reportFailures(const Results& results) {
  for (const Piece piece : results.pieces()) {
    const Failure* failure = results.failure(piece.setup, piece.repeat);
    if (!piece.isTraining() || failure == nullptr) continue;
    fmt::print(stderr, "{}, seed {} failed, and is left out of the means: {}\n",
               results.setups()[piece.setup].agent.name, results.seedOf(piece.repeat),
               failure->reason);
  }
}

void printSummary(const Results& results) {
  std::string csv;
  for (const ResultTable& table : resultTables()) {
    if (table.name != "summary") continue;
    table.write(results, [&](const std::vector<Entry>& row) { appendCsvRow(csv, row); });
  }
  fmt::print("{}", csv);
}

}  // namespace

void run(const RunArguments& arguments) {
  const Shard shard = parseShard(arguments.shard);
  Results results(loadProject(arguments.project, arguments.overrides));
  if (results.project().agents.empty()) {
    throw InputError(arguments.project + ": agent: there is no [[agent]], so nothing to run");
  }
  const PieceStore store = claimRunFolder(arguments.out, results.project());

  const auto start = std::chrono::steady_clock::now();
  int computed = 0;
  withThreads(arguments.threads, [&] {
    ProgressBar bar;
    runJob(results, store,
           {.shard = shard,
            .onProgress = [&](const Progress& progress) { bar.show(progress); },
            .onPieceDone = [&](Piece /*piece*/) { ++computed; }});
  });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print(stderr, "Computed {} of the project's {} trainings and sweeps in {}.\n", computed,
             results.pieces().size(), durationText(elapsed.count()));
  reportFailures(results);
  if (!arguments.shard.empty()) {
    fmt::print(stderr, "When all shards are done, run once without --shard to write the tables.\n");
    return;
  }
  writeTables(results, arguments.out);
  writeReportTables(results, arguments.out);
  printSummary(results);
  fmt::print(stderr, "The results are in {}\n", arguments.out);
}

}  // namespace ballast::cli
