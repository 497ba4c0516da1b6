#include "widgets/figures/figure.h"

#include <QCoreApplication>
#include <cmath>

#include "core/report/text_table.h"

namespace ballast {
namespace {

QString withMinusSign(QString text) {
  return text.startsWith('-') ? text.replace(0, 1, u'−') : text;
}

}  // namespace

QString scoreText(double value) { return QString::fromStdString(returnText(value)); }

QString numberText(double value) {
  return withMinusSign(QString::number(value + 0.0, 'g', std::abs(value) >= 1e4 ? 7 : 4));
}

QString outOfDateText() { return QCoreApplication::translate("Figure", "out of date"); }

double tickStep(Range range, double count) {
  const double rough = (range.high - range.low) / std::max(count, 1.5);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  for (const double multiple : {1, 2, 5}) {
    if (rough <= multiple * decade) return multiple * decade;
  }
  return 10 * decade;
}

std::vector<double> ticksIn(Range range, double count) {
  const double step = tickStep(range, count);
  std::vector<double> ticks;
  for (auto i = std::llround(std::ceil(range.low / step - 1e-9));
       static_cast<double>(i) <= range.high / step + 1e-9; ++i) {
    ticks.push_back(static_cast<double>(i) * step);
  }
  // One tick gives no scale.
  return ticks.size() < 2 && count < 6 ? ticksIn(range, std::max(count, 1.5) * 1.5) : ticks;
}

Range including(std::optional<Range> range, double value) {
  if (!range) return {value, value};
  return {std::min(range->low, value), std::max(range->high, value)};
}

Range padded(Range range, double share) {
  const double size = std::max({1.0, std::abs(range.low), std::abs(range.high)});
  const double width = range.high - range.low;
  const double margin = width > 1e-9 * size ? share * width : 0.05 * size;
  return {range.low - margin, range.high + margin};
}

double textWidth(const QFont& font, const QString& text) {
  return QFontMetricsF(font).horizontalAdvance(text);
}

void drawLine(QPainter& painter, const QRectF& area, Qt::Alignment alignment, const QString& text) {
  const QString shown =
      QFontMetricsF(painter.font()).elidedText(text, Qt::ElideRight, area.width() + 1);
  painter.drawText(
      area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine | Qt::TextDontClip,
      shown);
}

void drawUpright(QPainter& painter, const QRectF& area, const QString& text) {
  painter.save();
  painter.translate(area.center());
  painter.rotate(-90);
  drawLine(painter, {-area.height() / 2, -area.width() / 2, area.height(), area.width()},
           Qt::AlignHCenter, text);
  painter.restore();
}

void drawColourBar(QPainter& painter, const QRectF& bar, Range range,
                   QColor (*colourAt)(double share), const QString& title, const Theme& theme) {
  QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
  for (int stop = 0; stop <= 20; ++stop) gradient.setColorAt(stop / 20.0, colourAt(stop / 20.0));
  painter.fillRect(bar, gradient);
  painter.setFont(figureFont(10));
  painter.setPen(theme.muted);
  double widest = 0;
  for (const double tick : ticksIn(range, bar.height() / 36)) {
    const double y = bar.bottom() - bar.height() * (tick - range.low) / (range.high - range.low);
    // Ticks are round, and on a narrow range they differ only in their last digits.
    const QString label = withMinusSign(QString::number(tick + 0.0, 'g', 7));
    drawLine(painter, {bar.right() + 4, y - 8, 52, 16}, Qt::AlignLeft, label);
    widest = std::max(widest, textWidth(painter.font(), label));
  }
  painter.setFont(figureFont(11));
  painter.setPen(theme.text);
  drawUpright(painter, {bar.right() + widest + 5, bar.top() - 20, 16, bar.height() + 40}, title);
}

double drawLegend(QPainter* painter, const QRectF& area, const std::vector<LegendEntry>& entries,
                  const Theme& theme) {
  constexpr double kRow = 17;
  constexpr double kSymbol = 22;
  const QFont font = figureFont(11);
  QPointF at = area.topLeft();
  for (const LegendEntry& entry : entries) {
    const double width = std::min(kSymbol + textWidth(font, entry.text), area.width());
    if (at.x() + width > area.right() + 0.5) at = {area.left(), at.y() + kRow};
    if (painter != nullptr) {
      painter->save();
      entry.drawSymbol(*painter, at + QPointF(9, kRow / 2));
      painter->setFont(font);
      painter->setPen(theme.muted);
      drawLine(*painter, {at.x() + kSymbol, at.y(), width - kSymbol, kRow}, Qt::AlignLeft,
               entry.text);
      painter->restore();
    }
    at.rx() += width + 14;
  }
  return entries.empty() ? 0 : at.y() + kRow - area.top();
}

}  // namespace ballast
