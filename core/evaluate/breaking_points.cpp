#include "core/evaluate/breaking_points.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/evaluate/statistics.h"

namespace ballast {
namespace {

constexpr int kScanPoints = 32;
constexpr int kFinerPoints = 8;

/// The values along one way of one parameter that have been tried. A place runs from 0 at the
/// nominal value to 1 at the end, evenly in the logarithm.
class Line {
 public:
  Line(const Task& task, int index, bool upward, double reach)
      : parameter_(task.parameters()[index]) {
    const double end =
        parameter_.nominal == 0 ? reach : parameter_.nominal * (upward ? reach : 1 / reach);
    point_ = {index, upward, std::clamp(end, parameter_.valid.low, parameter_.valid.high)};
  }

  bool hasRoom() const { return point_.end != parameter_.nominal; }
  int parameter() const { return point_.parameter; }
  double valueAt(double place) const {
    if (parameter_.nominal == 0)
      return place == 0 ? 0 : point_.end * std::pow(kSmallestShare, 1 - place);
    return place == 1 ? point_.end
                      : parameter_.nominal * std::pow(point_.end / parameter_.nominal, place);
  }

  /// Places inside the steps in which success first becomes doubtful, too rare, and clearly so.
  std::vector<double> finerPlaces(const BreakingSettings& settings) const {
    std::vector<double> places;
    std::optional<double> last;
    for (const auto crossing : crossings(settings)) {
      if (crossing == rates.begin() || crossing == rates.end() ||
          std::exchange(last, crossing->first) == crossing->first)
        continue;
      for (int i = 1; i < kFinerPoints; ++i) {
        places.push_back(
            std::lerp(std::prev(crossing)->first, crossing->first, 1.0 * i / kFinerPoints));
      }
    }
    return places;
  }

  BreakingPoint result(const BreakingSettings& settings) const {
    BreakingPoint point = point_;
    const auto [doubtful, failing, clear] = crossings(settings);
    if (failing == rates.end()) return point;
    point.value = valueAt(failing->first);
    const double inner = valueAt(doubtful == rates.begin() ? 0 : std::prev(doubtful)->first);
    const double outer = clear == rates.end() ? point.end : valueAt(clear->first);
    point.interval = {std::min(inner, outer), std::max(inner, outer)};
    point.recovers = std::any_of(failing, rates.end(), [&](const auto& tried) {
      return wilsonInterval(tried.second, settings.episodes).low >= settings.rate;
    });
    return point;
  }

  std::map<double, double> rates;  ///< Of success, by place.

 private:
  std::array<std::map<double, double>::const_iterator, 3> crossings(
      const BreakingSettings& settings) const {
    const auto firstBelow = [&](auto measure) {
      return std::ranges::find_if(
          rates, [&](const auto& tried) { return measure(tried.second) < settings.rate; });
    };
    return {firstBelow([&](double rate) { return wilsonInterval(rate, settings.episodes).low; }),
            firstBelow([](double rate) { return rate; }),
            firstBelow([&](double rate) { return wilsonInterval(rate, settings.episodes).high; })};
  }

  Parameter parameter_;
  BreakingPoint point_;
};

/// One logarithm of a factor for each parameter.
using Offset = std::vector<double>;

double lengthOf(const Offset& offset) {
  return std::sqrt(std::inner_product(offset.begin(), offset.end(), offset.begin(), 0.0));
}

class Search {
 public:
  Search(const Task& task, const Policy& policy, const BreakingSettings& settings,
         const SweepOptions& options)
      : task_(task), policy_(policy), settings_(settings), options_(options) {}

  BreakingPoints run() {
    BreakingPoints found = {ratesOf({task_.nominalValues()})[0]};
    if (found.nominalSuccess < settings_.rate) return found;
    for (int index = 0; index < std::ssize(task_.parameters()); ++index) {
      for (const bool upward : {false, true}) {
        Line line(task_, index, upward, settings_.reach);
        line.rates[0] = found.nominalSuccess;
        if (line.hasRoom() && (upward || task_.parameters()[index].nominal != 0))
          lines_.push_back(std::move(line));
      }
    }
    std::vector<double> scan(kScanPoints);
    for (int i = 0; i < kScanPoints; ++i) scan[i] = (i + 1.0) / kScanPoints;
    tryPlaces([&](const Line& /*line*/) { return scan; }, 0.6);
    tryPlaces([&](const Line& line) { return line.finerPlaces(settings_); }, 0.15);
    for (const Line& line : lines_) found.points.push_back(line.result(settings_));
    found.nearest = nearestFailure(found.points);
    return found;
  }

 private:
  std::vector<double> ratesOf(const std::vector<ParameterValues>& models,
                              double shareOfWork = 0) const {
    const auto onProgress = [&](double share) {
      if (options_.onProgress) options_.onProgress(share * shareOfWork);
    };
    return successRates(task_, policy_, settings_, models,
                        {options_.seed, options_.stop, onProgress});
  }

  void tryPlaces(const std::function<std::vector<double>(const Line&)>& placesOf,
                 double shareOfWork) {
    std::vector<ParameterValues> models;
    std::vector<double*> results;
    for (Line& line : lines_) {
      for (const double place : placesOf(line)) {
        models.emplace_back(task_.nominalValues())[line.parameter()] = line.valueAt(place);
        results.push_back(&line.rates[place]);
      }
    }
    const std::vector<double> rates = ratesOf(models, shareOfWork);
    for (size_t i = 0; i < rates.size(); ++i) *results[i] = rates[i];
  }

  /// The factors on all masses and all lengths would count the same change twice.
  bool movesJointly(int index) const {
    return task_.parameters()[index].nominal != 0 && index + 2 < std::ssize(task_.parameters());
  }

  ParameterValues modelAt(const Offset& offset) const {
    ParameterValues values = task_.nominalValues();
    for (size_t i = 0; i < values.size(); ++i) {
      const Range valid = task_.parameters()[i].valid;
      values[i] = std::clamp(values[i] * std::exp(offset[i]), valid.low, valid.high);
    }
    return values;
  }

  /// A point `length` away, in the direction of `towards` scattered by `scatter`.
  Offset scattered(Offset towards, double scatter, double length, Random& random) const {
    const double size = std::max(lengthOf(towards), 1e-12);
    for (int i = 0; i < std::ssize(towards); ++i) {
      if (movesJointly(i)) towards[i] = towards[i] / size + scatter * random.normal();
    }
    const double stretch = length / std::max(lengthOf(towards), 1e-12);
    for (double& part : towards) part *= stretch;
    return towards;
  }

  /// Starts from the nearest single breaking point, and keeps trying nearer points: around the best
  /// so far, around where a flat boundary would be nearest, and in any direction.
  std::optional<NearestFailure> nearestFailure(const std::vector<BreakingPoint>& points) const {
    constexpr int kRounds = 10;
    constexpr int kTries = 24;
    const Offset origin(task_.parameters().size());
    Offset flat = origin;
    Offset best = origin;
    double radius = std::log(settings_.reach);
    std::optional<NearestFailure> nearest;
    const auto consider = [&](const Offset& offset, double rate) {
      if (rate >= settings_.rate || (nearest && lengthOf(offset) >= radius)) return;
      radius = lengthOf(best = offset);
      nearest = {modelAt(offset), std::exp(radius), rate};
    };

    std::vector<Offset> tries;
    for (const BreakingPoint& point : points) {
      if (!point.value || !movesJointly(point.parameter)) continue;
      const double offset = std::log(*point.value / task_.parameters()[point.parameter].nominal);
      tries.emplace_back(origin)[point.parameter] = offset;
      if (std::abs(1 / offset) > std::abs(flat[point.parameter]))
        flat[point.parameter] = 1 / offset;
    }
    Random random(options_.seed, Purpose::BreakingPoints, 2);
    for (int round = 0; round <= kRounds; ++round) {
      std::vector<ParameterValues> models(tries.size());
      std::ranges::transform(tries, models.begin(),
                             [&](const Offset& offset) { return modelAt(offset); });
      const std::vector<double> rates = ratesOf(models, 0.25 / (kRounds + 1));
      for (size_t i = 0; i < tries.size(); ++i) consider(tries[i], rates[i]);
      const double left = 1 - 0.9 * round / kRounds;
      tries.clear();
      for (int i = 0; i < kTries; ++i) {
        const Offset& towards = i % 4 < 2 ? best : (i % 4 == 2 ? flat : origin);
        const double length = radius * (1 - 0.4 * left * random.uniform());
        tries.push_back(scattered(towards, 0.35 * left, length, random));
      }
    }
    return nearest;
  }

  const Task& task_;
  const Policy& policy_;
  const BreakingSettings& settings_;
  const SweepOptions& options_;
  std::vector<Line> lines_;
};

}  // namespace

Fields fields(BreakingSettings& settings) {
  return {{"enabled",
           "Find them",
           &settings.enabled,
           {},
           "",
           "Search each agent's breaking points, and draw the boundary on the heat maps."},
          {"engine", "Engine", choice(settings.engine), {}, "", "The simulator to search on."},
          {"rate",
           "Least success",
           &settings.rate,
           {0.01, 1},
           "",
           "The policy is broken where a smaller share of its episodes succeeds."},
          {"episodes",
           "Episodes",
           &settings.episodes,
           {2, 1e5},
           "a point",
           "More make the intervals narrower."},
          {"reach",
           "Reach",
           &settings.reach,
           {1.01, 1e6},
           "×",
           "The factor that each parameter moves by at most. One that is nominally 0 goes up to "
           "this value."}};
}

std::vector<double> successRates(const Task& task, const Policy& policy,
                                 const BreakingSettings& settings,
                                 const std::vector<ParameterValues>& models,
                                 const SweepOptions& options) {
  std::vector<double> rates(models.size());
  parallelFor(static_cast<int>(models.size()), [&](int index) {
    const Mechanism model = task.model(models[index], settings.engine);
    Episodes episodes(task, settings.engine);
    for (int episode = 0; episode < settings.episodes; ++episode) {
      episodes.add({&model,
                    {},
                    Random(options.seed, Purpose::BreakingPoints, 0, episode),
                    Random(options.seed, Purpose::BreakingPoints, 1, episode)});
    }
    int successes = 0;
    episodes.playOut(policy, options.stop,
                     [&](int row) { successes += task.succeeds(episodes.score(row)) ? 1 : 0; });
    rates[index] = 1.0 * successes / settings.episodes;
    if (options.onProgress) options.onProgress(1.0 / static_cast<double>(models.size()));
  });
  return rates;
}

BreakingPoints findBreakingPoints(const Task& task, const Policy& policy,
                                  const BreakingSettings& settings, const SweepOptions& options) {
  return Search(task, policy, settings, options).run();
}

}  // namespace ballast
