// Tables 6.1 to 6.4 of T. Allgeier, "On the Assessment of Robustness in Deep Reinforcement
// Learning", master's thesis, Technische Universität München, 2021 (CC BY 4.0).
#include <fmt/format.h>

#include "core/evaluate/transfer.h"
#include "core/report/contenders.h"
#include "core/report/report_tables.h"

namespace ballast {
namespace {

struct Method {
  const char* name;
  Robustness kind;
};
constexpr std::array<Method, 3> kMethods = {{{"PPO", Robustness::Nominal},
                                             {"PPO-RMDP", Robustness::Robust},
                                             {"PPO-DR", Robustness::Randomized}}};

struct Column {
  const char* heading;
  const char* task;
  bool positionControl;
  bool noise;
  std::array<double, 3> published;  // in the order of kMethods
};

struct Published {
  const char* number;
  const char* subject;
  Engine engine;
  bool isRatio;
  std::vector<Column> columns;
};

std::vector<Published> publishedTables() {
  return {{"6.1",
           "changed masses and lengths",
           Engine::Ode,
           false,
           {{"CartPole", "cartpole", false, false, {102.22, 107.87, 105.26}},
            {"Hopper", "hopper", false, false, {49.18, 51.43, 57.8}},
            {"Acrobot", "acrobot", false, false, {-352.47, -353.01, -359.68}},
            {"Reacher torque", "reacher", false, false, {-8.63, -8.63, -8.61}},
            {"Reacher position", "reacher", true, false, {-8.85, -8.95, -8.93}}}},
          {"6.2",
           "observation and action noise",
           Engine::Ode,
           false,
           {{"CartPole", "cartpole", false, true, {166.56, 160.92, 170.21}},
            {"Hopper", "hopper", false, true, {69.4, 105.14, 166.46}},
            {"Acrobot", "acrobot", false, true, {-95.22, -90.94, -83.72}},
            {"Reacher torque", "reacher", false, true, {-8.49, -9.85, -9.15}},
            {"Reacher position", "reacher", true, true, {-9.05, -9.94, -9.53}}}},
          {"6.3",
           "transfer to Bullet",
           Engine::Bullet,
           false,
           {{"CartPole system", "cartpole", false, false, {50.45, 46.04, 91.13}},
            {"CartPole noise", "cartpole", false, true, {66.71, 57.58, 72.37}},
            {"Reacher torque", "reacher", false, true, {-8.51, -9.63, -9.56}},
            {"Reacher position", "reacher", true, true, {-9.11, -10.23, -10.81}}}},
          {"6.4",
           "transfer ratios",
           Engine::Bullet,
           true,
           {{"CartPole system", "cartpole", false, false, {0.49, 0.45, 0.89}},
            {"CartPole noise", "cartpole", false, true, {0.40, 0.35, 0.43}},
            {"Reacher torque", "reacher", false, true, {1.0, 0.88, 0.89}},
            {"Reacher position", "reacher", true, true, {1.01, 0.88, 0.84}}}}};
}

/// One of our numbers, and the setup that it is of.
struct Ours {
  Estimate estimate;
  int setup;
};

class Comparison {
 public:
  Comparison(const Results& results, const Column& column) : results_(results), column_(column) {
    const auto found = std::ranges::find_if(results.setups(), [&](const Setup& setup) {
      const TaskSettings& task = setup.task->settings();
      return task.name == column.task &&
             (task.actions == Actions::Position) == column.positionControl;
    });
    if (found != results.setups().end()) first_ = &*found;
  }

  bool isRun(Engine engine) const { return sweepOn(engine) >= 0; }
  std::string selectionNote() const { return ballast::selectionNote(results_, first_->group); }

  std::optional<Ours> ours(const Published& table, Robustness kind) const {
    const auto setup = best(kind, table.engine);
    const auto plain = table.isRatio ? best(Robustness::Nominal, Engine::Ode) : setup;
    if (!setup || !plain) return std::nullopt;
    // The thesis divides every method's score on Bullet by plain PPO's on the ODE, not by its own.
    const auto samples = pairedSamples(
        results_, gridMeanOn(results_, sweepOn(table.isRatio ? Engine::Ode : table.engine)), *plain,
        gridMeanOn(results_, sweepOn(table.engine)), *setup,
        firstReportedSeed(results_, first_->group));
    if (samples[1].empty()) return std::nullopt;
    const auto estimate =
        table.isRatio ? ratioOfMeans(samples[0], samples[1]) : estimateOf(samples[1]);
    return estimate ? std::optional(Ours{*estimate, *setup}) : std::nullopt;
  }

 private:
  /// The first sweep on the thesis's own grid, or -1.
  int sweepOn(Engine engine) const {
    for (int i = 0; first_ != nullptr && i < std::ssize(first_->sweeps); ++i) {
      const Sweep& sweep = first_->sweeps[i];
      const Sweep usual = (column_.noise ? noiseSweep : systemSweep)(*first_->task, "", engine);
      if (sweep.enabled && sweep.engine == engine && sameAxes(sweep, usual)) return i;
    }
    return -1;
  }

  std::optional<int> best(Robustness kind, Engine engine) const {
    if (!isRun(engine)) return std::nullopt;
    for (const int setup :
         bestSetups(results_, first_->group, gridMeanOn(results_, sweepOn(engine)))) {
      const Agent& agent = results_.setups()[setup].agent;
      if (agent.source == Agent::Source::Trained && agent.robustness.kind == kind) return setup;
    }
    return std::nullopt;
  }

  const Results& results_;
  const Column& column_;
  const Setup* first_ = nullptr;
};

bool hasOwnRewards(const std::string& heading) {
  return heading.starts_with("Reacher") || heading == "Hopper";
}

TextTable compare(const Results& results, const Published& published) {
  TextTable table = {.name = "thesis",
                     .title = fmt::format("Table {}: {}", published.number, published.subject),
                     .header = {"Method"},
                     .exact = {{"table", "column", "method", "variant", "seeds", "published",
                                "mean", "ci_low", "ci_high"}}};
  for (const Method& method : kMethods)
    table.rows.insert(table.rows.end(), {{method.name}, {"    published"}});
  for (const Column& column : published.columns) {
    const Comparison comparison(results, column);
    if (!comparison.isRun(published.engine)) continue;
    table.header.emplace_back(column.heading);
    table.caption = fmt::format(
        "{}± half the 95 % interval. {}",
        published.isRatio
            ? "Each method on Bullet over plain PPO on the ODE, inverted for negative returns, "
            : "Mean return, ",
        comparison.selectionNote());
    for (size_t m = 0; m < kMethods.size(); ++m) {
      const auto ours = comparison.ours(published, kMethods[m].kind);
      table.rows[2 * m].push_back(ours ? estimateText(ours->estimate) : "–");
      table.rows[2 * m + 1].push_back(published.isRatio ? ratioText(column.published[m])
                                                        : returnText(column.published[m]));
      if (!ours) continue;
      appendEstimate(
          table.exact.rows.emplace_back(std::vector<Entry>{
              published.number, column.heading, kMethods[m].name, choiceOf(results, ours->setup),
              ours->estimate.seeds, column.published[m]}),
          ours->estimate);
    }
  }
  if (!published.isRatio && std::ranges::any_of(table.header, hasOwnRewards)) {
    table.caption +=
        " Reacher and Hopper have Ballast's own rewards, so only the methods' order compares.";
  }
  if (table.exact.rows.empty()) table.rows.clear();
  return table;
}

}  // namespace

std::vector<TextTable> thesisTables(const Results& results) {
  std::vector<TextTable> tables;
  if (!results.project().thesisTables) return tables;
  for (const Published& published : publishedTables())
    tables.push_back(compare(results, published));
  return tables;
}

}  // namespace ballast
