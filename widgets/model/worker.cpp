#include "widgets/model/worker.h"

#include "core/base/overloaded.h"

namespace ballast {

Worker::Worker(QString program) : program_(std::move(program)) {
  process_.setProcessChannelMode(QProcess::ForwardedErrorChannel);
  connect(&process_, &QProcess::readyReadStandardOutput, this, &Worker::readMessages);
  connect(&process_, &QProcess::finished, this, &Worker::recover, Qt::QueuedConnection);
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart || !isBusy()) return;
        endJob(tr("Cannot start %1: %2").arg(program_, process_.errorString()));
      },
      Qt::QueuedConnection);
  launch();
}

Worker::~Worker() {
  process_.disconnect(this);
  // Pieces are written whole or not at all, so there is nothing to wait for.
  process_.kill();
  process_.waitForFinished();
}

void Worker::launch() {
  if (process_.state() != QProcess::NotRunning) return;
  received_.clear();
  process_.start(program_, {"worker"});
}

void Worker::enqueue(Job job) {
  jobs_.push_back(std::move(job));
  if (jobs_.size() == 1) sendFirstJob();
  Q_EMIT stateChanged();
}

void Worker::sendFirstJob() {
  progress_ = {};
  launch();
  if (process_.isOpen())
    process_.write(QByteArray::fromStdString(message::encode(jobs_.front().start)));
}

void Worker::cancel() {
  if (!isBusy()) return;
  jobs_.resize(1);
  cancelling_ = true;
  if (process_.isOpen())
    process_.write(QByteArray::fromStdString(message::encode(message::Cancel{})));
  Q_EMIT stateChanged();
}

void Worker::readMessages() {
  received_ += process_.readAllStandardOutput();
  while (static_cast<size_t>(received_.size()) >= message::kHeaderSize) {
    const std::string_view bytes(received_.constData(), received_.size());
    const size_t size = message::bodySize(bytes);
    if (bytes.size() < message::kHeaderSize + size) return;
    const message::Message received = message::decode(bytes.substr(message::kHeaderSize, size));
    received_.remove(0, qsizetype{message::kHeaderSize} + static_cast<qsizetype>(size));
    handle(received);
  }
}

void Worker::handle(const message::Message& received) {
  std::visit(Overloaded{[&](const Progress& progress) {
                          progress_ = progress;
                          Q_EMIT stateChanged();
                        },
                        [&](const message::Snapshot& m) { Q_EMIT snapshot(m.key, m.training); },
                        [&](const message::PieceDone& m) {
                          deaths_ = 0;
                          Q_EMIT pieceDone(m.key);
                        },
                        [&](const message::Ended& m) { endJob(QString::fromStdString(m.error)); },
                        [](const auto& /*onlyForTheWorker*/) {}},
             received);
}

void Worker::endJob(const QString& error) {
  const bool cancelled = std::exchange(cancelling_, false);
  jobs_.pop_front();
  if (isBusy()) sendFirstJob();
  Q_EMIT jobEnded(error, cancelled);
  Q_EMIT stateChanged();
}

void Worker::recover() {
  constexpr int kMostDeaths = 3;
  if (process_.state() != QProcess::NotRunning) return;  // a new job has launched it already
  // A job that kills every process must not be tried for ever.
  const bool hopeless = ++deaths_ >= kMostDeaths;
  if (!hopeless) launch();
  if (!isBusy()) return;
  if (cancelling_) return endJob({});
  if (!hopeless) return sendFirstJob();
  deaths_ = 0;
  endJob(
      tr("The training process died %1 times without finishing anything. It may be out of memory.")
          .arg(kMostDeaths));
}

}  // namespace ballast
