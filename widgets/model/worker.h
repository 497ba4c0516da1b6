#pragma once

#include <QProcess>
#include <QTimer>
#include <deque>

#include "core/project/messages.h"

namespace ballast {

/// Runs jobs, one after another, in a `ballast-cli` process that is kept warm. If the process dies,
/// a new one takes up the job where its finished pieces end.
class Worker : public QObject {
  Q_OBJECT

 public:
  /// Who started a job. Live mode's first is the one seed that the user is waiting to see.
  enum class Origin { User, LiveFirst, LiveRest };
  struct Job {
    QString title;
    message::Start start;
    Origin origin = Origin::User;
  };

  explicit Worker(QString program);
  ~Worker() override;

  void enqueue(Job job);
  /// Stops the running job and drops those that wait.
  void cancel();

  bool isBusy() const { return !jobs_.empty(); }
  bool isRunning(Origin origin) const { return isBusy() && jobs_.front().origin == origin; }
  /// The running job, and then those that wait.
  const std::deque<Job>& jobs() const { return jobs_; }
  const Progress& progress() const { return progress_; }
  qint64 processId() const { return process_.processId(); }

 Q_SIGNALS:
  void stateChanged();
  void snapshot(uint64_t key, const std::string& training);
  void pieceDone(uint64_t key);
  /// `error` is empty if the job finished or was cancelled.
  void jobEnded(const QString& error, bool cancelled);

 private:
  void launch();
  void sendFirstJob();
  void readMessages();
  void handle(const message::Message& received);
  void endJob(const QString& error);
  void recover();

  QString program_;
  QProcess process_;
  QByteArray received_;
  std::deque<Job> jobs_;
  Progress progress_;
  bool cancelling_ = false;
  int deaths_ = 0;  // since a piece last finished
};

}  // namespace ballast
