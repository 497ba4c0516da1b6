#pragma once

#include <QThreadPool>
#include <deque>
#include <functional>
#include <mutex>

namespace ballast {

/// Runs work off the window's thread. Chores pass between the threads under our own mutex, and
/// not inside Qt's events, so that the thread sanitizer can follow them.
class Background : public QObject {
  Q_OBJECT

 public:
  using Work = std::function<void()>;
  using Done = std::function<void(const QString& error)>;

  Background();
  /// Waits for all the work. What has not been reported by then never is.
  ~Background() override;

  /// Runs `work`, and then `done` on the window's thread with the error, if any.
  void run(Work work, Done done);

 Q_SIGNALS:
  void choreFinished();

 private:
  struct Chore {
    Work work;
    Done done;
    QString error = {};
  };

  Chore takeFrom(std::deque<Chore>& queue);
  void addTo(std::deque<Chore>& queue, Chore chore);
  void workOnNext();

  std::mutex mutex_;
  std::deque<Chore> waiting_;
  std::deque<Chore> finished_;
  QThreadPool pool_;
};

}  // namespace ballast
