#include "widgets/model/live_mode.h"

namespace ballast {

LiveMode::LiveMode(Session& session) : session_(session) {
  // Longer than the time between a drag's edits, so that no job is started only to be cancelled.
  pause_.setSingleShot(true);
  pause_.setInterval(60);
  connect(&pause_, &QTimer::timeout, this, &LiveMode::catchUp);
  connect(&session, &Session::projectChanged, this, [this] {
    edited_ = true;
    if (on_) pause_.start();
  });
  connect(&session, &Session::selectionChanged, this, [this] {
    if (on_) pause_.start();
  });
}

void LiveMode::turn(bool on) {
  if (std::exchange(on_, on) == on) return;
  edited_ = false;
  on ? pause_.start() : pause_.stop();
  Q_EMIT turned(on);
}

void LiveMode::followEverything(bool on) {
  everything_ = on;
  turn(on);
}

void LiveMode::catchUp() {
  const bool edited = std::exchange(edited_, false);
  if (session_.project().agents.empty()) return;
  const Selection& selection = session_.selection();
  Scope scope = everything_ ? Scope{} : Scope{{selection.setup}, {selection.sweep}};
  const auto isCovered = [&](Piece piece) { return scope.covers(session_.results(), piece); };
  if (std::ranges::none_of(session_.results().missing(), isCovered)) return;

  // A job that the user started goes on, unless an edit has made it stale.
  Worker& worker = session_.worker();
  if (worker.isRunning(Worker::Origin::User) && !edited) return;
  worker.cancel();
  // The seed on show comes first, on all cores; the others then refine its map.
  scope.repeats = {selection.repeat};
  session_.run(tr("Live"), scope, Worker::Origin::LiveFirst);
  scope.repeats.clear();
  session_.run(tr("Live"), scope, Worker::Origin::LiveRest);
}

}  // namespace ballast
