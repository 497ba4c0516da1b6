#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>

namespace ballast {

void withThreads(int threads, const std::function<void()>& body) {
  const int count = threads > 0 ? threads : tbb::info::default_concurrency();
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism,
                                    std::max(count, tbb::info::default_concurrency()));
  tbb::task_arena(count).execute(body);
}

void parallelFor(int count, const std::function<void(int)>& body) {
  std::atomic<int> next = 0;
  const auto takeWork = [&](int /*thread*/) {
    try {
      for (int index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  // A failure elsewhere must not cancel this loop silently, or its caller would take a part of
  // the results for the whole.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  const int threads = std::min(count, tbb::this_task_arena::max_concurrency());
  // Isolation keeps a thread that waits for an inner loop from starting a long outer item.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, threads, takeWork, context); });
}

}  // namespace ballast
