#include "widgets/model/background.h"

#include <utility>

namespace ballast {

Background::Background() {
  connect(
      this, &Background::choreFinished, this,
      [this] {
        const Chore chore = takeFrom(finished_);
        chore.done(chore.error);
      },
      Qt::QueuedConnection);
}

Background::~Background() {
  pool_.waitForDone();
  const std::scoped_lock lock(mutex_);
  finished_.clear();
}

void Background::run(Work work, Done done) {
  addTo(waiting_, {std::move(work), std::move(done)});
  pool_.start([this] { workOnNext(); });
}

Background::Chore Background::takeFrom(std::deque<Chore>& queue) {
  const std::scoped_lock lock(mutex_);
  Chore chore = std::move(queue.front());
  queue.pop_front();
  return chore;
}

void Background::addTo(std::deque<Chore>& queue, Chore chore) {
  const std::scoped_lock lock(mutex_);
  queue.push_back(std::move(chore));
}

void Background::workOnNext() {
  Chore chore = takeFrom(waiting_);
  try {
    std::exchange(chore.work, {})();
  } catch (const std::exception& failure) {
    chore.error = failure.what();
  }
  addTo(finished_, std::move(chore));
  Q_EMIT choreFinished();
}

}  // namespace ballast
