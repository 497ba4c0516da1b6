#include "widgets/shell/tab_order.h"

#include <QEvent>
#include <QScrollArea>
#include <algorithm>
#include <array>

namespace ballast {
namespace {

bool isBefore(const QWidget* a, const QWidget* b) {
  const bool shareARow = a->y() < b->geometry().bottom() && b->y() < a->geometry().bottom();
  return shareARow ? a->x() < b->x() : a->y() < b->y();
}

void addStops(QWidget* widget, QWidgetList& stops) {
  if (!widget->isVisible() || !widget->isEnabled()) return;
  if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr)
    stops << widget;
  QWidgetList parts;
  for (QWidget* part : widget->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (part->isWindow() || !part->isVisible()) continue;
    parts.insert(
        std::ranges::find_if(parts, [&](const QWidget* other) { return isBefore(part, other); }),
        part);
  }
  for (QWidget* part : parts) addStops(part, stops);
}

bool showsItsFocus(const QWidget* widget) {
  return std::ranges::any_of(
      std::array{"QAbstractButton", "QLineEdit", "QComboBox", "QSlider", "QTabBar"},
      [&](const char* type) { return widget->inherits(type); });
}

}  // namespace

TabOrder::TabOrder(QWidget& window) : window_(window), ring_(new QFrame(&window)) {
  ring_->setProperty("role", "focus");
  ring_->setAttribute(Qt::WA_TransparentForMouseEvents);
  ring_->hide();
}

void TabOrder::move(bool forward) {
  QWidgetList stops;
  addStops(&window_, stops);
  if (stops.isEmpty()) return;
  if (!forward) std::ranges::reverse(stops);
  QWidget* next = stops[(stops.indexOf(window_.focusWidget()) + 1) % stops.size()];
  next->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  for (QWidget* outer = next; outer != nullptr; outer = outer->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(outer)) area->ensureWidgetVisible(next, 0, 20);
  }
  if (showsItsFocus(next)) return;
  ringed_ = next;
  next->installEventFilter(this);
  ring_->setGeometry(QRect(next->mapTo(&window_, QPoint()), next->size()).adjusted(-2, -2, 2, 2));
  ring_->show();
  ring_->raise();
}

bool TabOrder::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (watched == ringed_ &&
      (type == QEvent::FocusOut || type == QEvent::Hide || type == QEvent::Resize))
    ring_->hide();
  return false;
}

}  // namespace ballast
