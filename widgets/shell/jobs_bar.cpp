#include "widgets/shell/jobs_bar.h"

#include <QCheckBox>

#include "core/base/text.h"

namespace ballast {

JobsBar::JobsBar(Session& session, LiveMode& live) : session_(session) {
  setProperty("role", "card");
  bar_->setRange(0, 1000);
  bar_->setTextVisible(false);
  bar_->setFixedSize(240, 8);
  bar_->setAccessibleName(tr("Progress"));
  cancel_->setObjectName("cancel");
  activity_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* layout = makeLayout<QHBoxLayout>(this, 0, 12);
  layout->setContentsMargins(10, 3, 10, 3);
  layout->addWidget(title_);
  layout->addWidget(activity_, 1);
  layout->addWidget(timeLeft_);
  layout->addWidget(bar_);
  layout->addWidget(cancel_);
  auto* liveBox = new QCheckBox(tr("Live"));
  liveBox->setObjectName("live");
  liveBox->setToolTip(asToolTip(tr("Retrain and map the selected agent after every change (F6)")));
  connect(liveBox, &QCheckBox::toggled, &live, &LiveMode::turn);
  connect(&live, &LiveMode::turned, liveBox, &QCheckBox::setChecked);
  layout->addWidget(liveBox);
  setFixedHeight(36);

  Worker& worker = session.worker();
  connect(cancel_, &QPushButton::clicked, &worker, &Worker::cancel);
  connect(&worker, &Worker::stateChanged, this, &JobsBar::refresh);
  connect(&worker, &Worker::jobEnded, this, [this](const QString& error, bool cancelled) {
    const QString took = qt(durationText(1e-3 * static_cast<double>(busyTime_.elapsed())));
    lastEnding_ = !error.isEmpty() ? tr("Failed")
                                   : (cancelled ? tr("Cancelled") : tr("Finished in %1").arg(took));
    busyTime_.invalidate();
  });
  connect(&session, &Session::projectChanged, this, [this] { lastEnding_.clear(); });
  connect(&session, &Session::resultsChanged, this, &JobsBar::refresh);
  refresh();
}

void JobsBar::refresh() {
  const Worker& worker = session_.worker();
  for (QWidget* part : std::initializer_list<QWidget*>{timeLeft_, bar_, cancel_})
    part->setVisible(worker.isBusy());
  if (!worker.isBusy()) {
    const size_t missing = session_.results().missing().size();
    title_->setFullText(lastEnding_.isEmpty() ? tr("No job is running") : lastEnding_);
    activity_->setFullText(missing == 0
                               ? tr("Every result is up to date.")
                               : tr("Trainings and sweeps still to compute: %1.").arg(missing));
    return;
  }
  if (!busyTime_.isValid()) busyTime_.start();
  const Progress& progress = worker.progress();
  const size_t waiting = worker.jobs().size() - 1;
  title_->setFullText(worker.jobs().front().title +
                      (waiting > 0 && worker.jobs().back().title != worker.jobs().front().title
                           ? tr(", and %1 waiting").arg(waiting)
                           : QString()));
  activity_->setFullText(qt(progress.activity));
  timeLeft_->setText(progress.secondsLeft
                         ? tr("%1 left").arg(qt(durationText(*progress.secondsLeft)))
                         : QString());
  bar_->setValue(qRound(progress.share * bar_->maximum()));
}

}  // namespace ballast
