#pragma once

#include "widgets/figures/result_figures.h"
#include "widgets/model/session.h"
#include "widgets/views/card.h"

namespace ballast {

/// One tab of the window. It draws only while it is in front.
class Page : public QWidget {
  Q_OBJECT

 public:
  explicit Page(Session& session);

  /// The page's own controls, which the window puts beside the tabs.
  QWidget* controls() const { return controls_; }
  /// Where the window's one scene goes; null if the page has none.
  QLayout* sceneSlot() const { return sceneSlot_; }
  /// Whether it has no use for the sidebar and the jobs, and takes their room.
  virtual bool standsAlone() const { return false; }

 protected:
  /// Updates the controls, and calls `later` for each card.
  virtual void refresh() = 0;
  void scheduleRefresh();
  /// Cards are filled one in each turn of the event loop, which keeps the window responsive.
  void later(std::function<void()> fill) { pending_.push_back(std::move(fill)); }
  void showEvent(QShowEvent* event) override;

  Session& session() const { return session_; }
  const Project& project() const { return session_.project(); }
  const Selection& selection() const { return session_.selection(); }

  /// The selected setup's group, and each agent as it is in the selected variant.
  int group() const;
  SetupList agents() const;

  void setContent(QWidget* content);
  void addControl(const QString& label, QWidget* control);
  QWidget* makeSceneSlot();
  /// A card whose heat map plays a clicked cell in the scene.
  Card* makeMapCard(const QString& title);
  ComboBox* makeSweepChoice();
  void showSweeps(ComboBox* choice) const;
  std::optional<HeatMapView::Choice> playingCell() const;

  /// What an empty card says, with the button that computes `scope` or adds what the project lacks.
  Card::Invitation invitation(const QString& text, const QString& button, const Scope& scope,
                              bool needsSweep) const;

 private:
  void work();

  Session& session_;
  QWidget* controls_ = new QWidget;
  QLayout* sceneSlot_ = nullptr;
  QTimer turn_;
  bool needsRefresh_ = true;
  std::deque<std::function<void()>> pending_;
};

Page* makeTrainPage(Session& session);
Page* makeRobustnessPage(Session& session);
Page* makeTransferPage(Session& session);
Page* makeStudyPage(Session& session);
Page* makeDebugPage(Session& session);
Page* makeLabPage(Session& session);
/// `start` gets the file of the lesson that was chosen.
Page* makeLessonsPage(Session& session, const std::function<void(const QString&)>& start);

}  // namespace ballast
