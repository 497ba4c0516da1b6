#include "widgets/views/card.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMimeData>

#include "widgets/views/export_dialog.h"
#include "widgets/views/line_chart_view.h"
#include "widgets/views/table_view.h"

namespace ballast {

Card::Card(const QString& title) : defaultTitle_(title) {
  setObjectName(title);
  setProperty("role", "card");

  header_->addWidget(title_);
  caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  header_->addWidget(caption_, 1);
  header_->addWidget(badge_);
  header_->addWidget(export_);
  stack_->addWidget(makeInvitation());

  auto* layout = makeLayout<QVBoxLayout>(this, 0, 2);
  layout->setContentsMargins(10, 5, 6, 6);
  layout->addLayout(header_);
  layout->addLayout(stack_, 1);
  layout->addWidget(footnote_);
  present(nullptr, {});
}

QWidget* Card::makeInvitation() {
  auto* panel = new QWidget;
  auto* layout = makeLayout<QVBoxLayout>(panel, 8, 8);
  invitationText_->setAlignment(Qt::AlignCenter);
  layout->addStretch();
  layout->addWidget(invitationText_);
  layout->addWidget(invitationButton_, 0, Qt::AlignHCenter);
  layout->addStretch();
  // A copy, because the action may well present something else here.
  connect(invitationButton_, &QPushButton::clicked, this, [this] {
    const auto action = invited_;
    action();
  });
  return panel;
}

QToolButton* Card::makeExportButton() {
  QToolButton* button = makeIconButton("export", tr("Export"));
  auto* menu = new QMenu(button);
  for (const ExportFormat format : kExportFormats) {
    const bool isLatex = format == ExportFormat::Latex;
    QAction* action =
        menu->addAction(tr("Save as %1…").arg(isLatex ? "LaTeX" : extensionOf(format).toUpper()),
                        this, [this, format] { askAndExport(this, figure_, format); });
    if (isLatex) latex_ = action;
  }
  menu->addSeparator();
  menu->addAction(tr("Copy"), this, [this] {
    if (!figure_) return;
    auto* content = new QMimeData;
    content->setImageData(toImage(*figure_, defaultPixels(*figure_)));
    content->setText(qt(toCsv(figure_->table())));
    QApplication::clipboard()->setMimeData(content);
  });
  button->setMenu(menu);
  return button;
}

template <class View>
View* Card::raise(View*& view) {
  if (view == nullptr) {
    stack_->addWidget(view = new View);
    if constexpr (std::is_same_v<View, HeatMapView>) {
      connect(view, &HeatMapView::cellChosen, this, &Card::cellChosen);
    }
  }
  stack_->setCurrentWidget(view);
  return view;
}

FigureView* Card::plainView() { return raise(plainView_); }

void Card::addToHeader(QWidget* control) {
  header_->insertWidget(header_->indexOf(export_), control);
}

void Card::setFootnote(const QString& text) {
  note_ = text;
  const QString caption = figure_ ? figure_->caption : QString();
  // The caption stands beside the title if it fits there, and else in full below.
  caption_->setFullText({});
  header_->invalidate();
  const bool fits =
      header_->sizeHint().width() + caption_->fontMetrics().horizontalAdvance(caption) + 30 <
      width();
  if (fits) caption_->setFullText(caption);
  footnote_->setText((fits ? text : caption + ' ' + text).trimmed());
  footnote_->setHidden(footnote_->text().isEmpty());
}

void Card::resizeEvent(QResizeEvent* /*event*/) { setFootnote(note_); }

void Card::present(std::shared_ptr<const Figure> figure, const Invitation& invitation,
                   std::optional<HeatMapView::Choice> playing) {
  figure_ = std::move(figure);
  const auto* table = dynamic_cast<const TableFigure*>(figure_.get());

  title_->setFullText(figure_ ? figure_->title : defaultTitle_);

  latex_->setVisible(table != nullptr);
  badge_->setVisible(figure_ && figure_->outOfDate);
  export_->setEnabled(figure_ != nullptr);
  setFootnote({});

  if (!figure_) {
    invited_ = invitation.action;
    invitationText_->setText(invitation.text);
    invitationButton_->setText(asMenuText(invitation.button));
    invitationButton_->setVisible(static_cast<bool>(invited_));
    stack_->setCurrentIndex(0);
  } else if (table != nullptr) {
    raise(tableView_)->setFigure(*table);
  } else if (auto map = std::dynamic_pointer_cast<const HeatMap>(figure_)) {
    raise(mapView_)->setMap(std::move(map), playing);
  } else if (auto lines = std::dynamic_pointer_cast<const LineChart>(figure_)) {
    raise(lineView_)->setFigure(std::move(lines));
  } else {
    raise(plainView_)->setFigure(figure_);
  }
}

}  // namespace ballast
