#include "core/project/results.h"

#include <unordered_map>

namespace ballast {

const Policy* policyIn(const PieceContent& content) {
  if (const auto* training = std::get_if<Training>(&content)) return &training->policy;
  return std::get_if<TorchProgram>(&content);
}

Results::Results(Project project) {
  std::vector<Setup> setups = setupsOf(project);
  plan_ = std::make_shared<const Plan>(Plan{std::move(project), std::move(setups)});
  slots_.resize(slotOf({static_cast<int>(plan_->setups.size()), 0, Piece::kBreakingPoints}));
}

size_t Results::slotOf(Piece piece) const {
  const size_t run = static_cast<size_t>(piece.setup) * project().seeds + piece.repeat;
  return run * (project().sweeps.size() + 2) + (piece.sweep - Piece::kBreakingPoints);
}

int Results::groupCount() const {
  return setups().empty() ? 0 : std::ranges::max_element(setups(), {}, &Setup::group)->group + 1;
}

std::vector<int> Results::listed(std::optional<int> group) const {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(setups()) && setups()[i].isListed(); ++i) {
    if (!group || setups()[i].group == *group) indices.push_back(i);
  }
  return indices;
}

std::vector<Piece> Results::pieces() const {
  std::vector<Piece> all;
  for (int setup = 0; setup < std::ssize(setups()); ++setup) {
    const int first = setups()[setup].hasTraining() ? Piece::kTraining : 0;
    for (int repeat = 0; repeat < project().seeds; ++repeat) {
      for (int sweep = first; sweep < std::ssize(project().sweeps); ++sweep) {
        if (sweep == Piece::kTraining || setups()[setup].sweeps[sweep].enabled)
          all.push_back({setup, repeat, sweep});
      }
      if (setups()[setup].breaking) all.push_back({setup, repeat, Piece::kBreakingPoints});
    }
  }
  return all;
}

std::vector<Piece> Results::missing() const {
  std::vector<Piece> all = pieces();
  std::erase_if(all, [&](Piece piece) { return has(piece); });
  return all;
}

uint64_t Results::keyOf(Piece piece) const {
  const Setup& setup = setups()[piece.setup];
  if (piece.isSweep()) return setup.sweepKeys[piece.sweep] + seedOf(piece.repeat);
  return (piece.isTraining() ? setup.policyKey : setup.breakingKey) + seedOf(piece.repeat);
}

std::vector<Piece> Results::piecesWithKey(uint64_t key) const {
  std::vector<Piece> found;
  for (int setup = 0; setup < std::ssize(setups()); ++setup) {
    for (int sweep = Piece::kBreakingPoints; sweep < std::ssize(project().sweeps); ++sweep) {
      // The seeds' keys follow one another.
      const uint64_t repeat = key - keyOf({setup, 0, sweep});
      if (repeat < static_cast<uint64_t>(project().seeds))
        found.push_back({setup, static_cast<int>(repeat), sweep});
    }
  }
  return found;
}

void Results::set(Piece piece, std::shared_ptr<const PieceContent> content) {
  slots_[slotOf(piece)] = std::move(content);
}

void Results::adopt(const Results& other) {
  std::unordered_map<uint64_t, Piece> offered;
  for (const Piece piece : other.pieces()) {
    if (other.has(piece)) offered.emplace(other.keyOf(piece), piece);
  }
  for (const Piece piece : missing()) {
    const auto found = offered.find(keyOf(piece));
    if (found != offered.end()) set(piece, other.content(found->second));
  }
}

void Results::overwriteWith(const Results& other) {
  for (const Piece piece : other.pieces()) {
    if (other.has(piece)) set(piece, other.content(piece));
  }
}

const Training* Results::training(int setup, int repeat) const {
  return std::get_if<Training>(content({setup, repeat}).get());
}

const Scores* Results::scores(int setup, int repeat, int sweep) const {
  return std::get_if<Scores>(content({setup, repeat, sweep}).get());
}

std::shared_ptr<const Policy> Results::policy(int setup, int repeat) const {
  if (!setups()[setup].hasTraining()) {
    return std::make_shared<RandomPolicy>(setups()[setup].task->actionSpace());
  }
  const std::shared_ptr<const PieceContent>& stored = content({setup, repeat});
  if (!stored || policyIn(*stored) == nullptr) return nullptr;
  return {stored, policyIn(*stored)};
}

const BreakingPoints* Results::breakingPoints(int setup, int repeat) const {
  return std::get_if<BreakingPoints>(content({setup, repeat, Piece::kBreakingPoints}).get());
}

const Failure* Results::failure(int setup, int repeat) const {
  return std::get_if<Failure>(content({setup, repeat}).get());
}

int Results::failedSeeds(int setup) const {
  int count = 0;
  for (int repeat = 0; repeat < project().seeds; ++repeat)
    count += failure(setup, repeat) != nullptr ? 1 : 0;
  return count;
}

std::vector<double> Results::gridMeans(int setup, int sweep) const {
  std::vector<double> means;
  for (int repeat = 0; repeat < project().seeds; ++repeat) {
    if (const Scores* cells = scores(setup, repeat, sweep)) means.push_back(gridMean(*cells));
  }
  return means;
}

std::optional<Estimate> Results::estimate(int setup, int sweep) const {
  const std::vector<double> means = gridMeans(setup, sweep);
  if (means.empty()) return std::nullopt;
  return estimateOf(means);
}

std::optional<double> Results::successRate(int setup, int sweep, int cell) const {
  double successes = 0;
  double episodes = 0;
  for (int repeat = 0; repeat < project().seeds; ++repeat) {
    const Scores* cells = scores(setup, repeat, sweep);
    if (cells == nullptr || !(*cells)[cell].successes) continue;
    successes += (*cells)[cell].successes.value_or(0);
    episodes += setups()[setup].sweeps[sweep].episodes;
  }
  return episodes > 0 ? std::optional(successes / episodes) : std::nullopt;
}

}  // namespace ballast
