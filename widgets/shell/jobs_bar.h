#pragma once

#include <QElapsedTimer>
#include <QFrame>
#include <QProgressBar>
#include <QPushButton>

#include "widgets/model/live_mode.h"
#include "widgets/style/controls.h"

namespace ballast {

/// The running job with its progress, time left and Cancel; or else what is left to compute.
class JobsBar : public QFrame {
  Q_OBJECT

 public:
  JobsBar(Session& session, LiveMode& live);

 private:
  void refresh();

  Session& session_;
  QString lastEnding_;
  QElapsedTimer busyTime_;
  ElidedLabel* title_ = new ElidedLabel("title");
  ElidedLabel* activity_ = new ElidedLabel("muted");
  QLabel* timeLeft_ = makeLabel({}, "muted");
  QProgressBar* bar_ = new QProgressBar;
  QPushButton* cancel_ = new QPushButton(tr("Cancel"));
};

}  // namespace ballast
