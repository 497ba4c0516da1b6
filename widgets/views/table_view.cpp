#include "widgets/views/table_view.h"

#include <QHeaderView>
#include <QResizeEvent>

#include "widgets/style/controls.h"

namespace ballast {

TableView::TableView() {
  setEditTriggers(NoEditTriggers);
  setSelectionMode(NoSelection);
  setTabKeyNavigation(false);
  setShowGrid(false);
  setWordWrap(false);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollMode(ScrollPerPixel);
  setMinimumHeight(70);
  setVerticalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
  horizontalHeader()->setSectionsClickable(false);
  horizontalHeader()->setResizeContentsPrecision(50);
}

void TableView::setFigure(const TableFigure& figure) {
  setAccessibleName(figure.title);
  setColumnCount(static_cast<int>(figure.text.header.size()));
  setRowCount(static_cast<int>(figure.text.rows.size()));

  for (int column = 0; column < columnCount(); ++column) {
    const Qt::Alignment alignment =
        Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight);
    setHorizontalHeaderItem(column, new QTableWidgetItem(qt(figure.text.header[column])));
    horizontalHeaderItem(column)->setTextAlignment(alignment);
    for (int row = 0; row < rowCount(); ++row) {
      auto* entry = new QTableWidgetItem(qt(figure.text.rows[row][column]));
      entry->setTextAlignment(alignment);
      entry->setToolTip(asToolTip(entry->text()));
      setItem(row, column, entry);
    }
  }
  fitColumns();
}

int TableView::heightForRows(int rows) const {
  return horizontalHeader()->sizeHint().height() + rows * verticalHeader()->defaultSectionSize() +
         2;
}

void TableView::resizeEvent(QResizeEvent* event) {
  QTableWidget::resizeEvent(event);
  // Fitting changes the header's height, which resizes the viewport again.
  if (event->size().width() != event->oldSize().width()) fitColumns();
}

/// A table that is too wide first breaks its headings into lines, and then shrinks its type.
void TableView::fitColumns() {
  constexpr double kSmallestType = 7.5;
  const auto spareWith = [&](bool broken, double typeSize) {
    QFont type = font();
    type.setPointSizeF(typeSize);
    for (int column = 0; column < columnCount(); ++column) {
      QTableWidgetItem* heading = horizontalHeaderItem(column);
      heading->setText(heading->text().replace(broken ? ' ' : '\n', broken ? '\n' : ' '));
      heading->setFont(type);
      for (int row = 0; row < rowCount(); ++row) item(row, column)->setFont(type);
    }
    resizeColumnsToContents();
    return viewport()->width() - horizontalHeader()->length() - 4 * columnCount();
  };
  double typeSize = font().pointSizeF();
  if (spareWith(false, typeSize) < 0) {
    while (spareWith(true, typeSize) < 0 && typeSize > kSmallestType) typeSize -= 0.5;
  }
  const int spare =
      (viewport()->width() - horizontalHeader()->length()) / std::max(columnCount(), 1);
  for (int column = 0; spare > 0 && column < columnCount(); ++column) {
    setColumnWidth(column, columnWidth(column) + spare);
  }
}

}  // namespace ballast
