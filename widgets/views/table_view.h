#pragma once

#include <QTableWidget>

#include "widgets/figures/table_figure.h"

namespace ballast {

class TableView : public QTableWidget {
  Q_OBJECT

 public:
  TableView();
  void setFigure(const TableFigure& figure);
  int heightForRows(int rows) const;

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fitColumns();
};

}  // namespace ballast
