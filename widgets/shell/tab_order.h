#pragma once

#include <QFrame>
#include <QPointer>

namespace ballast {

/// Leads the Tab key through a window in reading order. Qt's own order is that of creation, which
/// means nothing once forms and charts come and go.
class TabOrder : public QObject {
 public:
  explicit TabOrder(QWidget& window);

  void move(bool forward);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget& window_;
  QFrame* ring_;  // around a picture or a table, which cannot show the focus itself
  QPointer<QWidget> ringed_;
};

}  // namespace ballast
