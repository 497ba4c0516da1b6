#pragma once

#include <QFrame>
#include <QSlider>

#include "widgets/lab/lab_model.h"
#include "widgets/style/controls.h"

namespace ballast {

/// What a lecturer's hand is on: the radius slider, and the steps of value iteration.
class RadiusBar : public QFrame {
  Q_OBJECT

 public:
  RadiusBar(Session& session, LabModel& model);
  void refresh();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  void setRadius(int position);
  void step();
  void setPlaying(bool playing);

  Session& session_;
  LabModel& model_;
  int gesture_ = 0;
  QTimer playing_;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  QLabel* radius_ = makeLabel({}, "large");
  QLabel* iteration_ = makeLabel({}, "title");
  QToolButton* play_ = makeIconButton("play", tr("Play the iterations"));
};

}  // namespace ballast
