#include "widgets/views/table_view.h"

#include <QHeaderView>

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

void TableView::resizeEvent(QResizeEvent* event) {
  QTableWidget::resizeEvent(event);
  fitColumns();
}

/// Each column gets what it needs and an equal share of the rest.
void TableView::fitColumns() {
  resizeColumnsToContents();
  const int spare =
      (viewport()->width() - horizontalHeader()->length()) / std::max(columnCount(), 1);
  for (int column = 0; spare > 0 && column < columnCount(); ++column) {
    setColumnWidth(column, columnWidth(column) + spare);
  }
}

}  // namespace ballast
