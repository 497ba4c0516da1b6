#pragma once

#include <QElapsedTimer>
#include <QFrame>
#include <QSlider>

#include "widgets/debug/debugger.h"
#include "widgets/scene/scene_controls.h"
#include "widgets/scene/scene_view.h"

namespace ballast {

/// The debugger's episode in a scene, with its timeline. Dragging from a body pushes it.
class ReplayPanel : public QFrame {
  Q_OBJECT

 public:
  explicit ReplayPanel(Debugger& debugger);

  SceneView* view() const { return view_; }
  void setPlaying(bool playing);

 protected:
  bool eventFilter(QObject* canvas, QEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QLayout* makeControls();
  void tick();
  void redraw();
  Stage stageAt(double cursor) const;
  Vec2 centreOf(int link) const;
  std::optional<int> linkAt(QPointF position) const;
  Vec2 forceTowards(int link, QPointF position) const;
  void exportAnimation();

  Debugger& debugger_;
  SceneView* view_ = new SceneView;
  bool playing_ = false;
  std::optional<Shove> dragged_;
  QTimer frames_;
  QElapsedTimer sinceFrame_;
  ElidedLabel* title_ = new ElidedLabel("title");
  ElidedLabel* condition_ = new ElidedLabel("muted");
  QToolButton* play_ = makeIconButton("play", tr("Play or pause"));
  ComboBox* speed_ = makeSpeedChoice();
  QSlider* timeline_ = new QSlider(Qt::Horizontal);
  QLabel* time_ = makeLabel({}, "muted");
};

/// A push that a mechanism feels, without being thrown over by it.
double noticeableForce(const Mechanism& model, int link);

}  // namespace ballast
