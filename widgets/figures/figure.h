#pragma once

#include <QPainter>

#include "core/base/settings.h"
#include "core/base/table.h"
#include "widgets/style/theme.h"

namespace ballast {

/// A chart as data. The window and every export draw it with the same code.
struct Figure {
  virtual ~Figure() = default;

  /// Draws all but the title and the caption.
  virtual void paint(QPainter& painter, const QRectF& area, const Theme& theme) const = 0;
  /// Every number behind the picture.
  virtual Table table() const = 0;
  /// What to say about the point under the mouse.
  virtual QString describe(const QRectF& /*area*/, QPointF /*point*/) const { return {}; }
  /// The size at which it reads well on a page.
  virtual QSizeF naturalSize() const { return {720, 420}; }

  QString title;
  QString caption;
  bool outOfDate = false;  ///< Whether any part is.
};

/// A score with as many digits as its size deserves.
QString scoreText(double value);
/// A setting's value, to four significant digits.
QString numberText(double value);
QString outOfDateText();

/// A round distance that cuts `range` into at most about `count` parts.
double tickStep(Range range, double count);
std::vector<double> ticksIn(Range range, double count);
/// The smallest range that holds both.
Range including(std::optional<Range> range, double value);
/// The range with a margin on each side, and never empty.
Range padded(Range range, double share);

double textWidth(const QFont& font, const QString& text);
/// One line, shortened with an ellipsis if it does not fit.
void drawLine(QPainter& painter, const QRectF& area, Qt::Alignment alignment, const QString& text);
/// One line that reads upward, centred in `area`.
void drawUpright(QPainter& painter, const QRectF& area, const QString& text);

/// An upright bar, with its ticks and its title to the right.
void drawColourBar(QPainter& painter, const QRectF& bar, Range range,
                   QColor (*colourAt)(double share), const QString& title, const Theme& theme);

struct LegendEntry {
  QString text;
  std::function<void(QPainter&, QPointF centre)> drawSymbol;
};
/// Lays the entries out in rows from the top of `area`, and returns their height. Without a
/// painter it only measures.
double drawLegend(QPainter* painter, const QRectF& area, const std::vector<LegendEntry>& entries,
                  const Theme& theme);

}  // namespace ballast
