#pragma once

#include <QFrame>
#include <QPushButton>
#include <QStackedLayout>

#include "widgets/figures/export.h"
#include "widgets/style/controls.h"
#include "widgets/views/figure_view.h"

namespace ballast {

class LineChartView;
class TableView;

/// A titled panel that shows any figure and exports it. Without a figure it says what would fill
/// it, and has the button that does so.
class Card : public QFrame {
  Q_OBJECT

 public:
  struct Invitation {
    QString text;
    QString button = {};
    std::function<void()> action = {};
  };

  explicit Card(const QString& title);

  /// A null figure shows the invitation instead.
  void present(std::shared_ptr<const Figure> figure, const Invitation& invitation,
               std::optional<HeatMapView::Choice> playing = {});
  const Figure* figure() const { return figure_.get(); }
  /// Both last until the next figure is presented.
  void markOutOfDate() { badge_->setVisible(figure_ != nullptr); }
  void setFootnote(const QString& text);
  bool isOutOfDate() const { return !badge_->isHidden(); }

  void addToHeader(QWidget* control);
  /// The view of figures that just paint themselves.
  FigureView* plainView();

 Q_SIGNALS:
  void cellChosen(ballast::HeatMapView::Choice choice);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* makeInvitation();
  QToolButton* makeExportButton();
  template <class View>
  View* raise(View*& view);

  QString defaultTitle_;
  QString note_;
  std::shared_ptr<const Figure> figure_;
  std::function<void()> invited_;
  QHBoxLayout* header_ = makeLayout<QHBoxLayout>(nullptr, 0, 10);
  ElidedLabel* title_ = new ElidedLabel("title");
  ElidedLabel* caption_ = new ElidedLabel("muted");
  QLabel* badge_ = makeLabel(outOfDateText(), "badge");
  QLabel* footnote_ = makeNote({});
  QLabel* invitationText_ = makeNote({});
  QPushButton* invitationButton_ = new QPushButton;
  QAction* latex_ = nullptr;
  QToolButton* export_ = makeExportButton();
  QStackedLayout* stack_ = new QStackedLayout;

  // Each is made when it is first needed.
  FigureView* plainView_ = nullptr;
  HeatMapView* mapView_ = nullptr;
  LineChartView* lineView_ = nullptr;
  TableView* tableView_ = nullptr;
};

}  // namespace ballast
