#include "widgets/debug/tornado_picker.h"

#include <QKeyEvent>

namespace ballast {

TornadoPicker::TornadoPicker(Card& card, Debugger& debugger)
    : card_(card), view_(*card.plainView()), debugger_(debugger) {
  view_.setFocusPolicy(Qt::TabFocus);
  view_.installEventFilter(this);
  view_.setOverlay([this](QPainter& painter) {
    if (view_.hasFocus() && tornado() != nullptr)
      painter.fillRect(rowRect(), faded(Theme::current().accent, 0.15));
  });
}

QRectF TornadoPicker::rowRect() const {
  return tornado()->rowRect(view_.figureArea(), std::min(row_, tornado()->rowCount() - 1));
}

bool TornadoPicker::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::KeyPress) return press(static_cast<QKeyEvent*>(event)->key());
  if (event->type() != QEvent::MouseButtonPress) return false;
  const auto* mouse = static_cast<QMouseEvent*>(event);
  if (mouse->button() == Qt::LeftButton) play(mouse->position());
  return false;
}

bool TornadoPicker::press(int key) {
  if (tornado() == nullptr) return false;
  const QRectF row = rowRect();
  switch (key) {
    case Qt::Key_Up: --row_; break;
    case Qt::Key_Down: ++row_; break;
    case Qt::Key_Left: play({row.left() + 1, row.center().y()}); break;
    case Qt::Key_Right: play({row.right() - 1, row.center().y()}); break;
    default: return false;
  }
  row_ = std::clamp(row_, 0, tornado()->rowCount() - 1);
  view_.update();
  return true;
}

void TornadoPicker::play(QPointF position) {
  if (tornado() == nullptr || debugger_.recording() == nullptr) return;
  ParameterValues values = debugger_.recording()->task().nominalValues();
  const auto point = tornado()->pointAt(view_.figureArea(), position);
  if (!point || point->parameter >= std::ssize(values)) return;
  values[point->parameter] = point->value.value_or(point->end);
  debugger_.visit(values);
}

}  // namespace ballast
