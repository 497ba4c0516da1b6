#include "widgets/style/controls.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>
#include <QWheelEvent>

#include "widgets/style/theme.h"

namespace ballast {
namespace {

/// Paints a shape in whichever theme is current, at whichever size is asked for.
class InkIcon final : public QIconEngine {
 public:
  explicit InkIcon(QString name) : name_(std::move(name)) {}

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    QSvgRenderer(":/resources/icons/" + name_ + ".svg").render(&painter);
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(picture.rect(),
                     faded(Theme::current().muted, mode == QIcon::Disabled ? 0.4 : 1));
    return picture;
  }
  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(area,
                        pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
  }
  QIconEngine* clone() const override { return new InkIcon(name_); }

 private:
  QString name_;
};

}  // namespace

QString asToolTip(const QString& text) {
  if (text.isEmpty()) return {};
  const QString style = text.contains('\n') ? "white-space:pre" : "";
  return QString("<p style='%1'>%2</p>").arg(style, text.toHtmlEscaped());
}

QString asMenuText(QString text) { return text.replace('&', "&&"); }

QLabel* makeLabel(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel* makeNote(const QString& text) {
  QLabel* label = makeLabel(text, "muted");
  label->setWordWrap(true);
  return label;
}

ElidedLabel::ElidedLabel(const char* role) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
  setMinimumWidth(1);
}

void ElidedLabel::setFullText(const QString& text) {
  if (text == this->text()) return;
  setText(text);
  setToolTip(asToolTip(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const bool fits = sizeHint().width() <= width();
  painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                   fits ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

ComboBox::ComboBox(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setFocusPolicy(Qt::StrongFocus);
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setMinimumContentsLength(8);
}

void ComboBox::setItems(const QStringList& items, int current) {
  const QSignalBlocker quiet(this);
  bool same = items.size() == count();
  for (int i = 0; same && i < count(); ++i) same = itemText(i) == items[i];
  if (!same) {
    clear();
    addItems(items);
  }
  setCurrentIndex(std::min(std::max(current, 0), count() - 1));
}

void ComboBox::wheelEvent(QWheelEvent* event) { event->ignore(); }

QIcon themedIcon(const QString& name) { return QIcon(new InkIcon(name)); }

QToolButton* makeIconButton(const QString& icon, const QString& name) {
  auto* button = new QToolButton;
  button->setIcon(themedIcon(icon));
  button->setIconSize({16, 16});
  button->setObjectName(name);
  button->setToolTip(asToolTip(name));
  button->setAccessibleName(name);
  button->setPopupMode(QToolButton::InstantPopup);
  return button;
}

QIcon dotIcon(const QColor& colour) {
  QPixmap picture(32, 32);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawEllipse(6, 6, 20, 20);
  painter.end();
  QIcon icon(picture);
  icon.addPixmap(picture, QIcon::Selected);
  return icon;
}

QScrollArea* makeScrollArea() {
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

void showIn(QScrollArea* area, QWidget* content) {
  area->setWidget(content);
  content->setAutoFillBackground(false);
  area->viewport()->setAutoFillBackground(false);
}

QSplitter* makeSplitter(const char* name, Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& parts) {
  auto* splitter = new QSplitter(orientation);
  splitter->setObjectName(name);
  splitter->setChildrenCollapsible(false);
  splitter->setHandleWidth(8);
  QList<int> sizes;
  for (const auto& [widget, share] : parts) {
    splitter->addWidget(widget);
    sizes.append(100 * share);
  }
  splitter->setSizes(sizes);
  return splitter;
}

}  // namespace ballast
