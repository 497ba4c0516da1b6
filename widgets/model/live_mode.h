#pragma once

#include "widgets/model/session.h"

namespace ballast {

/// While it is on, the selected agent is retrained and mapped again whenever an edit outdates it.
class LiveMode : public QObject {
  Q_OBJECT

 public:
  explicit LiveMode(Session& session);

  void turn(bool on);
  /// Turns it on for the whole project, as a lesson needs it; or off.
  void followEverything(bool on);

 Q_SIGNALS:
  void turned(bool on);

 private:
  void catchUp();

  Session& session_;
  bool on_ = false;
  bool everything_ = false;
  bool edited_ = false;
  QTimer pause_;
};

}  // namespace ballast
