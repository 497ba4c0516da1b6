#pragma once

#include "core/project/results.h"

namespace ballast {

/// A folder with one file for each finished piece. Files appear whole or not at all, and a piece's
/// content is the same whoever computes it, so any number of processes may share the folder.
class PieceStore {
 public:
  enum class Kind {
    RunFolder,  ///< For one project. Files are named for people, after the agent and the seed.
    Cache,      ///< For any project. Files are named by the piece's key.
  };
  PieceStore(Kind kind, std::filesystem::path folder) : kind_(kind), folder_(std::move(folder)) {}

  std::filesystem::path pathOf(const Results& results, Piece piece) const;

  void save(const Results& results, Piece piece) const;
  /// Saves each piece that `results` has and the folder lacks.
  void saveAll(const Results& results) const;
  /// Fills in the piece if the folder has it. A damaged file counts as missing.
  bool load(Results& results, Piece piece) const;
  void loadMissing(Results& results) const;

  /// Deletes a cache's least recently used files until it has at most `bytes`.
  void shrinkTo(uintmax_t bytes) const;

 private:
  Kind kind_;
  std::filesystem::path folder_;
};

}  // namespace ballast
