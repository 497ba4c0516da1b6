#pragma once

#include <QElapsedTimer>
#include <QFrame>
#include <QPushButton>

#include "widgets/scene/playback.h"
#include "widgets/scene/scene_controls.h"
#include "widgets/scene/scene_view.h"

namespace ballast {

/// The selected agent, live: in the chosen cell, or else on the models that it trains with.
/// There is one, which moves to whichever page is in front.
class ScenePanel : public QFrame {
  Q_OBJECT

 public:
  explicit ScenePanel(Session& session);

  const Playback& playback() const { return *playback_; }
  QWidget* view() const { return view_->canvas(); }
  void setPlaying(bool playing);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QLayout* makeControls();
  Playback::Programme programme() const;
  void followSelection();
  void followPolicy();
  void updateTimer();
  void tick();
  void redraw();
  /// An imported program can fail at any step, and then stops playing.
  void play(const std::function<void()>& steps);
  QString statusText() const;

  Session& session_;
  std::unique_ptr<Playback> playback_;
  Session::Playable playable_;
  QString problem_;
  bool playing_ = true;
  QTimer frames_;
  QElapsedTimer sinceFrame_;

  SceneView* view_ = new SceneView;
  ElidedLabel* title_ = new ElidedLabel("title");
  ElidedLabel* condition_ = new ElidedLabel("muted");
  ElidedLabel* status_ = new ElidedLabel("muted");
  QLabel* badge_ = makeLabel({}, "badge");
  QLabel* scale_ = makeLabel({}, "muted");
  QToolButton* play_ = makeIconButton("pause", tr("Play or pause"));
  QToolButton* leaveCell_ = makeIconButton("close", tr("Leave this cell"));
  QPushButton* debug_ = new QPushButton(tr("Debug"));
  ComboBox* speed_ = makeSpeedChoice();
  SeedChoice* seed_ = new SeedChoice(session_);
};

}  // namespace ballast
