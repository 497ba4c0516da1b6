#pragma once

#include "widgets/debug/debugger.h"
#include "widgets/figures/tornado.h"
#include "widgets/views/card.h"

namespace ballast {

/// Plays a breaking point of the card's tornado chart. A click chooses one; so do the up and down
/// keys for the bar, and then left or right for its side.
class TornadoPicker : public QObject {
 public:
  TornadoPicker(Card& card, Debugger& debugger);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  /// Null while the card shows none.
  const Tornado* tornado() const { return dynamic_cast<const Tornado*>(card_.figure()); }
  QRectF rowRect() const;
  bool press(int key);
  void play(QPointF position);

  Card& card_;
  FigureView& view_;
  Debugger& debugger_;
  int row_ = 0;
};

}  // namespace ballast
