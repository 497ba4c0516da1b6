#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>
#include <filesystem>

// Small pieces that give every panel the same look.
namespace ballast {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
inline QString qt(const std::filesystem::path& path) {
  return QString::fromStdU16String(path.u16string());
}
inline std::filesystem::path toPath(const QString& path) { return path.toStdU16String(); }

/// Users' text, safe where Qt would read markup or a keyboard accelerator.
QString asToolTip(const QString& text);
QString asMenuText(QString text);

/// A label that never reads its text as markup. `role` names its look in the style sheet.
QLabel* makeLabel(const QString& text, const char* role = "");
/// A muted paragraph.
QLabel* makeNote(const QString& text);

/// One line that ends in an ellipsis instead of widening its layout.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const char* role);
  void setFullText(const QString& text);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// A combo box that the wheel scrolls past, and that long names do not widen.
class ComboBox : public QComboBox {
 public:
  explicit ComboBox(const QString& name);
  /// Replaces the items, without signals. It does nothing if they are the same.
  void setItems(const QStringList& items, int current);

 protected:
  void wheelEvent(QWheelEvent* event) override;
};

/// A flat button with one of the icons in resources/icons, in the theme's ink.
QToolButton* makeIconButton(const QString& icon, const QString& name);
QIcon themedIcon(const QString& name);
QIcon dotIcon(const QColor& colour);

/// Scrolls up and down only, over the card behind it.
QScrollArea* makeScrollArea();
void showIn(QScrollArea* area, QWidget* content);

/// A splitter whose parts start in the proportions given. The name keys its remembered layout.
QSplitter* makeSplitter(const char* name, Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& parts);

template <class Layout>
Layout* makeLayout(QWidget* owner, int margin, int spacing) {
  auto* layout = new Layout(owner);
  layout->setContentsMargins(margin, margin, margin, margin);
  layout->setSpacing(spacing);
  return layout;
}

}  // namespace ballast
