#pragma once

#include <variant>

#include "core/evaluate/statistics.h"
#include "core/exchange/torchscript.h"
#include "core/project/setups.h"

namespace ballast {

/// The smallest unit of finished work: one training, or one sweep or search of one trained policy.
struct Piece {
  static constexpr int kTraining = -1;
  static constexpr int kBreakingPoints = -2;

  int setup = 0;
  int repeat = 0;  ///< Which of the project's seeds, from 0.
  int sweep = kTraining;

  bool isTraining() const { return sweep == kTraining; }
  bool isSweep() const { return sweep >= 0; }
};

/// In place of a training that ran away, and of each of its sweeps. Trying again would end alike.
struct Failure {
  std::string reason;
};

using PieceContent = std::variant<Training, Scores, Failure, TorchProgram, BreakingPoints>;

/// Null unless the content can act.
const Policy* policyIn(const PieceContent& content);

/// A project and whatever has been computed for it. Copies share the content, so they are cheap.
/// Threads may set different pieces at once.
class Results {
 public:
  /// Starts empty. Throws SettingError if the project is invalid.
  explicit Results(Project project);

  const Project& project() const { return plan_->project; }
  const std::vector<Setup>& setups() const { return plan_->setups; }
  uint32_t seedOf(int repeat) const { return project().seed + repeat; }

  int groupCount() const;
  /// The listed setups of one group, or of all.
  std::vector<int> listed(std::optional<int> group = {}) const;

  /// Every piece that the project asks for.
  std::vector<Piece> pieces() const;
  std::vector<Piece> missing() const;
  /// Pieces with the same key have the same content, in whichever project.
  uint64_t keyOf(Piece piece) const;
  std::vector<Piece> piecesWithKey(uint64_t key) const;

  const std::shared_ptr<const PieceContent>& content(Piece piece) const {
    return slots_[slotOf(piece)];
  }
  bool has(Piece piece) const { return content(piece) != nullptr; }
  void set(Piece piece, std::shared_ptr<const PieceContent> content);
  /// Takes over the pieces of `other` that are still valid for this project.
  void adopt(const Results& other);
  /// Takes every piece that `other` has, in place of its own. Their projects may differ in keys
  /// only.
  void overwriteWith(const Results& other);

  /// Each is null while it is missing.
  const Training* training(int setup, int repeat) const;
  const Scores* scores(int setup, int repeat, int sweep) const;
  std::shared_ptr<const Policy> policy(int setup, int repeat) const;
  const BreakingPoints* breakingPoints(int setup, int repeat) const;
  /// Null unless that seed's training failed. Its policy and scores then stay null.
  const Failure* failure(int setup, int repeat) const;
  int failedSeeds(int setup) const;

  /// The sweep's mean over its cells, for each seed that has finished it.
  std::vector<double> gridMeans(int setup, int sweep) const;
  std::optional<Estimate> estimate(int setup, int sweep) const;
  /// The share of a cell's episodes that succeeded, over those seeds.
  std::optional<double> successRate(int setup, int sweep, int cell) const;

 private:
  struct Plan {
    Project project;
    std::vector<Setup> setups;
  };
  size_t slotOf(Piece piece) const;

  std::shared_ptr<const Plan> plan_;
  std::vector<std::shared_ptr<const PieceContent>> slots_;
};

}  // namespace ballast
