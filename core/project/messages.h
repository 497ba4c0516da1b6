#pragma once

#include "core/project/results.h"

// What the window and its worker process say to each other. Each message is four bytes of length,
// lowest first, and then that many bytes of CBOR.
namespace ballast {

/// Which of a project's pieces a job computes. An empty list means all.
struct Scope {
  std::vector<int> setups = {};
  std::vector<int> sweeps = {};
  std::vector<int> repeats = {};

  /// A setup stands for its races too, and for the training of any setup that it continues.
  bool covers(const Results& results, Piece piece) const;
};

struct Progress {
  double share = 0;                        ///< Of the job's work, weighted by its likely cost.
  std::optional<double> secondsLeft = {};  ///< Empty until there is enough to go by.
  std::string activity = {};
};

namespace message {

// To the worker. It runs one job at a time, and answers each Start with one Ended.
struct Start {
  std::string project;  ///< As resolved text.
  std::string cache;    ///< The folder that the pieces go to.
  Scope scope;
  std::vector<uint64_t> trusted = {};  ///< The TorchScript programs that the user has agreed to.
  std::string provenance = {};         ///< The project's, which its text leaves out.
};
struct Cancel {};

// From the worker.
struct Snapshot {
  uint64_t key = 0;
  std::string training;  ///< So far, as an encoded piece.
};
struct PieceDone {
  uint64_t key = 0;
};
struct Ended {
  std::string error;  ///< Empty if the job finished or was cancelled.
};

using Message = std::variant<Start, Cancel, Progress, Snapshot, PieceDone, Ended>;

std::string encode(const Message& message);

constexpr size_t kHeaderSize = 4;
size_t bodySize(std::string_view header);
Message decode(std::string_view body);

}  // namespace message
}  // namespace ballast
