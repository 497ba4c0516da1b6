#pragma once

#include <functional>
#include <stop_token>

#include "core/base/error.h"

namespace ballast {

/// Runs `body` with `threads` threads for its parallel loops; 0 means one for each core.
void withThreads(int threads, const std::function<void()>& body);

/// Calls `body` for 0 to count - 1, starting them in that order. Loops may nest: a thread that
/// finds no more work in the outer loop helps with the inner ones.
void parallelFor(int count, const std::function<void(int)>& body);

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace ballast
