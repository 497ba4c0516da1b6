#include "core/evaluate/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>

#include "core/base/parallel.h"
#include "core/base/text.h"

namespace ballast {
namespace {

constexpr size_t kMostPoints = 1000;

void validate(const Axis& axis, const Task& task) {
  const std::string key = axis.relative ? "factors" : "values";
  const Parameter quantity = underKey("over", [&] { return quantityOf(axis, task); });
  if (axis.relative &&
      (axis.isNoise() || task.parameters()[task.parameterIndex(axis.over)].nominal == 0)) {
    throw SettingError(key, "the nominal value is 0, so factors do nothing; give values");
  }
  if (axis.points.empty() || axis.points.size() > kMostPoints) {
    throw SettingError(key, fmt::format("must list from 1 to {} numbers", kMostPoints));
  }
  std::set<double> seen;
  for (const double point : axis.points) {
    requireWithin(key, point, quantity.valid, quantity.unit);
    if (!seen.insert(point).second) throw SettingError(key, fmt::format("lists {} twice", point));
  }
}

void apply(const Axis& axis, int index, const Task& task, Condition& condition) {
  const double point = axis.points[index];
  if (axis.over == kObservationNoise) {
    condition.noise.observation = point;
  } else if (axis.over == kActionNoise) {
    condition.noise.action = point;
  } else {
    double& value = condition.values[task.parameterIndex(axis.over)];
    value = axis.relative ? value * point : point;
  }
}

/// Plays the episodes of cells `first` to `first + count - 1`, many at a time.
void scoreCells(const Task& task, const Policy& policy, const Sweep& sweep, int first, int count,
                int batchSize, const SweepOptions& options, Scores& scores) {
  std::vector<TestWorld> worlds;
  worlds.reserve(count);
  for (int i = 0; i < count; ++i) {
    worlds.emplace_back(task, conditionOf(task, sweep, first + i), sweep.engine);
  }
  const int total = count * sweep.episodes;
  std::vector<double> returns(total);
  Episodes episodes(task, sweep.engine);

  for (int started = 0; started < total;) {
    const int batch = std::min(batchSize, total - started);
    for (const int end = started + batch; started < end; ++started) {
      episodes.add(worlds[started / sweep.episodes].start(
          options.seed, sweep.firstEpisode + started % sweep.episodes, started));
    }
    episodes.playOut(policy, options.stop, [&](int row) {
      returns[episodes.id(row)] = episodes.score(row);
      if (episodes.outcome(row).diverged)
        ++scores[first + episodes.id(row) / sweep.episodes].diverged;
    });
    if (options.onProgress) options.onProgress(1.0 * batch / sweep.episodes / sweep.cells());
  }
  for (int i = 0; i < count; ++i) {
    const std::span own(&returns[static_cast<size_t>(i) * sweep.episodes], sweep.episodes);
    CellScore& cell = scores[first + i];
    // Summed in the episodes' own order, not the order in which they ended.
    cell.mean = std::accumulate(own.begin(), own.end(), 0.0) / sweep.episodes;
    cell.successes = std::ranges::count_if(own, [&](double score) { return task.succeeds(score); });
    const auto worst = std::ranges::min_element(own);
    cell.worstEpisode = sweep.firstEpisode + static_cast<int>(worst - own.begin());
    cell.worst = *worst;
  }
}

}  // namespace

Axis thesisAxis(const Task& task, const std::string& name) {
  Axis axis = {name, {0, 0.001, 0.01, 0.03, 0.05, 0.07, 0.1, 0.15, 0.3, 0.5}};
  if (axis.isNoise()) return axis;
  const Parameter& parameter = task.parameters()[task.parameterIndex(name)];
  axis.over = parameter.name;
  if (parameter.nominal == 0) return axis;
  axis.points = {0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20};
  axis.relative = !task.spec().absoluteGrid || parameter.kind == Parameter::Kind::Other;
  return axis;
}

Parameter quantityOf(const Axis& axis, const Task& task) {
  if (axis.over == kObservationNoise)
    return {axis.over, "Observation noise", "σ, SI units", 0, kNoiseRange};
  if (axis.over == kActionNoise)
    return {axis.over, "Action noise", "σ, share of full action", 0, kNoiseRange};
  std::vector<std::string> names = task.parameterNames();
  names.insert(names.end(),
               {"mass", "length", std::string(kObservationNoise), std::string(kActionNoise)});
  if (std::ranges::count(names, axis.over) == 0) {
    throw SettingError("", unknownName("parameter", axis.over, names));
  }
  Parameter quantity = task.parameters()[task.parameterIndex(axis.over)];
  if (axis.relative && quantity.nominal != 0) {
    quantity.valid = {quantity.valid.low / quantity.nominal,
                      quantity.valid.high / quantity.nominal};
    quantity.nominal = 1;
    quantity.unit = "× nominal";
  }
  return quantity;
}

std::string titleOf(const Parameter& quantity) {
  return quantity.unit.empty() ? quantity.label
                               : fmt::format("{} ({})", quantity.label, quantity.unit);
}

Fields fields(Sweep& sweep) {
  return {
      {"name", "Name", &sweep.name, {}, "", "How charts, tables and transfers refer to it."},
      {"engine", "Engine", choice(sweep.engine), {}, "", "The simulator to test on."},
      {"episodes",
       "Episodes",
       &sweep.episodes,
       {1, 1e6},
       "a cell",
       "Episodes that each cell averages, for each seed."},
      {"enabled",
       "Run it",
       &sweep.enabled,
       {},
       "",
       "A study can turn a sweep off for some of its variants."},
      {"first_episode",
       "First episode",
       &sweep.firstEpisode,
       {0, 1e9},
       "",
       "Episodes are numbered. A sweep that starts past another's last one tests on fresh ones."}};
}

void validate(Sweep sweep, const Task& task) {
  validate(fields(sweep));
  underKey("x", [&] { validate(sweep.x, task); });
  if (!sweep.y) return;
  underKey("y", [&] { validate(*sweep.y, task); });
  if (quantityOf(sweep.x, task).name == quantityOf(*sweep.y, task).name) {
    throw SettingError("y.over", "x and y vary the same thing");
  }
}

Sweep systemSweep(const Task& task, std::string name, Engine engine) {
  return {.name = std::move(name),
          .engine = engine,
          .x = thesisAxis(task, "mass"),
          .y = thesisAxis(task, "length")};
}

Sweep noiseSweep(const Task& task, std::string name, Engine engine) {
  return {.name = std::move(name),
          .engine = engine,
          .x = thesisAxis(task, std::string(kObservationNoise)),
          .y = thesisAxis(task, std::string(kActionNoise))};
}

bool hasSystemGrid(const Sweep& sweep, const Task& task) {
  return sameAxes(sweep, systemSweep(task, ""));
}

Condition conditionOf(const Task& task, const Sweep& sweep, int cell) {
  Condition condition = {task.nominalValues()};
  apply(sweep.x, cell % sweep.columns(), task, condition);
  if (sweep.y) apply(*sweep.y, cell / sweep.columns(), task, condition);
  return condition;
}

TestWorld::TestWorld(const Task& task, const Condition& condition, Engine engine)
    : model_(task.model(condition.values, engine)),
      noise_(condition.noise),
      key_(stableHash(fmt::format("{} {} {}", fmt::join(condition.values, " "), noise_.observation,
                                  noise_.action))) {}

EpisodeStart TestWorld::start(uint32_t seed, int episode, int id) const {
  return {&model_, noise_, Random(seed, Purpose::EvaluationStart, key_, episode),
          Random(seed, Purpose::EvaluationNoise, key_, episode), id};
}

Scores runSweep(const Task& task, const Policy& policy, const Sweep& sweep,
                const SweepOptions& options) {
  // Big batches keep the network's vectors full. Bullet steps one episode at a time anyway, and
  // small batches let it stop promptly and share the threads evenly.
  const int batchSize = sweep.engine == Engine::Ode ? 512 : 64;
  const int cellsEach = std::max(1, batchSize / sweep.episodes);
  Scores scores(sweep.cells());
  parallelFor((sweep.cells() + cellsEach - 1) / cellsEach, [&](int part) {
    const int first = part * cellsEach;
    scoreCells(task, policy, sweep, first, std::min(cellsEach, sweep.cells() - first), batchSize,
               options, scores);
  });
  return scores;
}

std::vector<ScoredEpisode> episodesIn(const Task& task, const Policy& policy, const Sweep& sweep,
                                      const Condition& condition, const SweepOptions& options) {
  const TestWorld world(task, condition, sweep.engine);
  std::vector<ScoredEpisode> all(sweep.episodes);
  Episodes episodes(task, sweep.engine);
  for (int i = 0; i < sweep.episodes; ++i) {
    episodes.add(world.start(options.seed, sweep.firstEpisode + i, i));
    if (episodes.count() < 256 && i + 1 < sweep.episodes) continue;
    episodes.playOut(policy, options.stop, [&](int row) {
      all[episodes.id(row)] = {sweep.firstEpisode + episodes.id(row), episodes.score(row),
                               episodes.steps(row), endingOf(task, world.model(), episodes, row)};
    });
  }
  std::ranges::stable_sort(all, {}, &ScoredEpisode::score);
  return all;
}

double gridMean(const Scores& scores) {
  double sum = 0;
  for (const CellScore& cell : scores) sum += cell.mean;
  return sum / static_cast<double>(scores.size());
}

}  // namespace ballast
