#pragma once

#include "core/project/messages.h"
#include "core/project/piece_store.h"

namespace ballast {

/// One of `count` equal parts of a job. The parts may be numbered from 0 or from 1.
struct Shard {
  int index = 0;
  int count = 1;
};

struct JobOptions {
  Scope scope = {};
  Shard shard = {};
  std::stop_token stop = {};  ///< Ends the job with Cancelled. Finished pieces are kept.

  // Called from the job's threads, one call at a time.
  std::function<void(const Progress&)> onProgress = {};
  std::function<void(Piece, const Training&)> onSnapshot = {};  ///< A training so far.
  std::function<void(Piece)> onPieceDone = {};
};

/// Computes the pieces that neither `results` nor the store has, and saves each as it finishes.
/// The window, the command line and a cluster all run this one function.
void runJob(Results& results, const PieceStore& store, const JobOptions& options);

}  // namespace ballast
