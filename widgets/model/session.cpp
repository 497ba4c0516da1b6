#include "widgets/model/session.h"

#include "core/base/files.h"
#include "core/project/piece_file.h"
#include "core/project/project_file.h"
#include "core/project/study.h"

namespace ballast {
namespace {

constexpr uintmax_t kCacheBytes = 2000 * kMegabyte;
constexpr int kRedrawMilliseconds = 150;

}  // namespace

Session::Session(const QString& workerProgram, const std::filesystem::path& cacheFolder)
    : cacheFolder_(cacheFolder),
      cache_(PieceStore::Kind::Cache, cacheFolder),
      worker_(workerProgram),
      results_(std::make_shared<Results>(document_.project())) {
  selection_ = clamped({});
  announcement_.setSingleShot(true);

  connect(&announcement_, &QTimer::timeout, this, &Session::resultsChanged);
  connect(&document_, &Document::aboutToReset, this, [this] {
    resetting_ = true;
    worker_.cancel();
  });
  connect(&document_, &Document::changed, this, &Session::followProject);
  connect(&worker_, &Worker::pieceDone, this, &Session::takePiece);
  connect(&worker_, &Worker::snapshot, this, [this](uint64_t key, const std::string& bytes) {
    underWay_[key] =
        std::make_shared<Training>(std::get<Training>(decodePiece(bytes, "a snapshot")));
    announceResults();
  });
  connect(&worker_, &Worker::jobEnded, this, [this](const QString& error) {
    underWay_.clear();
    loadFromCache();
    announceResults();
    constexpr int kJobsBetweenTrims = 500;
    if (++jobsEnded_ % kJobsBetweenTrims == 0) trimCache();
    if (!error.isEmpty()) Q_EMIT failed(error);
  });
  trimCache();
}

void Session::trimCache() {
  background_.run([cache = cache_] { cache.shrinkTo(kCacheBytes); }, [](const QString&) {});
}

Session::Names Session::namesOf(const Results& results, int setup, int sweep) {
  return {results.setups()[setup].agent.name,
          sweep == Piece::kTraining ? "" : results.project().sweeps[sweep].name};
}

void Session::followProject() {
  auto next = std::make_shared<Results>(document_.project());
  next->adopt(*results_);
  const TaskSettings& before = project().task;
  const TaskSettings& after = next->project().task;
  if (resetting_ || before.name != after.name || before.mechanism != after.mechanism) {
    outOfDate_.clear();
    selection_.cell.reset();
  } else {
    rememberAsOutOfDate();
  }
  const bool inStudy = !project().study.empty() || !next->project().study.empty();
  if (inStudy || next->project().sweeps != project().sweeps) selection_.cell.reset();
  const int agent = project().agents.empty() ? 0 : results_->setups()[selection_.setup].declared;
  results_ = std::move(next);
  // An edit can add or merge a study's setups, so the selection holds on to its agent.
  const std::vector<int> listed = results_->listed();
  selection_.levels.resize(project().study.size());
  const auto same = std::ranges::max_element(listed, {}, [&](int index) {
    const Setup& setup = results_->setups()[index];
    return std::pair(-std::abs(setup.declared - agent), setup.isAt(selection_.levels));
  });
  selection_.setup = same == listed.end() ? 0 : *same;
  selection_ = clamped(std::exchange(resetting_, false) ? Selection{} : selection_);
  loadFromCache();
  Q_EMIT projectChanged();
  announceResults();
}

void Session::rememberAsOutOfDate() {
  std::map<Names, Shown> kept;
  for (int setup = 0; setup < std::ssize(results_->setups()); ++setup) {
    for (int sweep = Piece::kTraining; sweep < std::ssize(project().sweeps); ++sweep) {
      Shown latest = shown(setup, sweep);
      latest.outOfDate = true;
      if (latest.hasData()) kept.emplace(namesOf(*results_, setup, sweep), std::move(latest));
    }
  }
  outOfDate_ = std::move(kept);
}

Shown Session::shown(int setup, int sweep) const {
  Shown current = {results_, setup, sweep};
  const auto old = outOfDate_.find(namesOf(*results_, setup, sweep));
  return old == outOfDate_.end() || current.hasData() ? current : old->second;
}

const Training* Session::trainingSoFar(int setup, int repeat) const {
  if (const Training* finished = results_->training(setup, repeat)) return finished;
  const auto found = underWay_.find(results_->keyOf({setup, repeat}));
  return found == underWay_.end() ? nullptr : found->second.get();
}

Session::Playable Session::playable(int setup, int repeat) const {
  if (auto finished = results_->policy(setup, repeat)) return {runnable(std::move(finished))};
  const auto learning = underWay_.find(results_->keyOf({setup, repeat}));
  if (learning != underWay_.end()) {
    return {.policy = {learning->second, &learning->second->policy}, .learning = true};
  }
  const Shown old = shown(setup, Piece::kTraining);
  if (!old.outOfDate || repeat >= old.results->project().seeds) return {};
  const Training* training = old.results->training(old.setup, repeat);
  if (training == nullptr || !training->policy.fits(*results_->setups()[setup].task)) return {};
  return {.policy = old.results->policy(old.setup, repeat), .outOfDate = true};
}

std::shared_ptr<const Policy> Session::runnable(std::shared_ptr<const Policy> policy) {
  const auto* program = dynamic_cast<const TorchProgram*>(policy.get());
  return program != nullptr && !program->isTrusted() ? nullptr : std::move(policy);
}

Selection Session::clamped(Selection selection) const {
  const auto fit = [&](int& index, size_t count, Selection::Kind kind) {
    index = std::max(0, std::min(index, static_cast<int>(count) - 1));
    if (count == 0 && selection.kind == kind) selection.kind = Selection::Kind::Task;
  };
  fit(selection.setup, std::ranges::count_if(results_->setups(), &Setup::isListed),
      Selection::Kind::Agent);
  fit(selection.sweep, project().sweeps.size(), Selection::Kind::Sweep);
  fit(selection.transfer, project().transfers.size(), Selection::Kind::Transfer);
  fit(selection.vary, project().study.size(), Selection::Kind::Vary);
  selection.repeat = std::clamp(selection.repeat, 0, project().seeds - 1);
  selection.levels.resize(project().study.size());
  for (size_t d = 0; d < selection.levels.size(); ++d) {
    int& level = selection.levels[d];
    const int own = project().agents.empty() ? -1 : results_->setups()[selection.setup].levels[d];
    level =
        own >= 0 ? own : std::min(level, static_cast<int>(levelsOf(project().study[d]).size()) - 1);
  }
  return selection;
}

void Session::select(const std::function<void(Selection&)>& change) {
  Selection selection = selection_;
  change(selection);
  selection_ = clamped(selection);
  Q_EMIT selectionChanged();
}

void Session::selectAgent(int agent, const std::vector<int>& levels, Selection::Kind kind) {
  const std::vector<Setup>& setups = results_->setups();
  const auto found = std::ranges::find_if(
      setups, [&](const Setup& setup) { return setup.declared == agent && setup.isAt(levels); });
  if (found == setups.end()) return;
  select([&](Selection& selection) {
    if (found->group != setups[selection.setup].group) selection.cell.reset();
    selection.kind = kind;
    selection.levels = levels;
    selection.setup = static_cast<int>(found - setups.begin());
  });
}

void Session::openResults(const Results& results) {
  document_.reset(results.project(), {});
  // The run's own pieces come before any of the same key from the project that was open.
  results_->overwriteWith(results);
  announceResults();
  // The worker reads only the cache, and may need these policies for a new sweep.
  background_.run([results, cache = cache_] { cache.saveAll(results); }, [](const QString&) {});
}

void Session::run(const QString& title, Scope scope, Worker::Origin origin) {
  worker_.enqueue({title,
                   {resolvedText(project()), cacheFolder_.string(), std::move(scope),
                    TorchProgram::trusted(), project().provenance},
                   origin});
}

void Session::loadFromCache() {
  // While a handle is dragged, edits come faster than the disk answers.
  loadAgain_ = loading_;
  if (std::exchange(loading_, true)) return;
  const auto loaded = std::make_shared<Results>(*results_);
  background_.run([loaded, cache = cache_] { cache.loadMissing(*loaded); },
                  [this, loaded](const QString& /*error*/) {
                    // Pieces match by key, so it does no harm if the project has changed meanwhile.
                    results_->adopt(*loaded);
                    announceResults();
                    loading_ = false;
                    if (loadAgain_) loadFromCache();
                  });
}

void Session::takePiece(uint64_t key) {
  try {
    for (const Piece piece : results_->piecesWithKey(key)) {
      if (!results_->has(piece)) cache_.load(*results_, piece);
    }
  } catch (const std::exception& error) {
    Q_EMIT failed(error.what());
  }
  underWay_.erase(key);
  worker_.isRunning(Worker::Origin::LiveFirst) ? announcement_.start(0) : announceResults();
}

void Session::announceResults() {
  if (!announcement_.isActive()) announcement_.start(kRedrawMilliseconds);
}

}  // namespace ballast
