#include "widgets/lessons/formula.h"

#include <QPainter>
#include <QPainterPath>

#include "core/base/error.h"

namespace ballast {
namespace {

constexpr double kAxis = 0.26;  // above the baseline, in units of the type's size
constexpr double kScript = 0.72;

/// Outlines, with the origin at the left end of the baseline.
struct Box {
  QPainterPath path;
  double width = 0;
  bool takesLimits = false;

  double above() const { return -path.boundingRect().top(); }
  double below() const { return path.boundingRect().bottom(); }
  void place(const Box& part, double x, double y) {
    path.addPath(part.path.translated(x, y));
    width = std::max(width, x + part.width);
  }
};

Box glyphs(const QString& text, double size, bool italic, double margin = 0) {
  constexpr int kDrawnSize = 200;
  QFont font("STIXGeneral");
  font.setStyleHint(QFont::Serif);
  font.setPixelSize(kDrawnSize);
  font.setItalic(italic);
  Box box;
  box.path.addText(margin * kDrawnSize, 0, font, text);
  box.path = QTransform::fromScale(size / kDrawnSize, size / kDrawnSize).map(box.path);
  box.width = size * (QFontMetricsF(font).horizontalAdvance(text) / kDrawnSize + 2 * margin +
                      (italic ? 0.04 : 0));
  return box;
}

class Typesetter {
 public:
  Typesetter(QStringView tex, bool display) : rest_(tex), display_(display), size_(0) {}

  /// All up to the end, or to the closing brace.
  Box row(double size) {
    if (size_ == 0) size_ = size;
    Box all;
    while (!(rest_ = rest_.trimmed()).isEmpty() && !skip('}'))
      all.place(withScripts(atom(size, all.width == 0), size), all.width, 0);
    return all;
  }

 private:
  bool skip(char wanted) {
    if (!rest_.startsWith(QLatin1Char(wanted))) return false;
    rest_ = rest_.mid(1);
    return true;
  }
  QString take(qsizetype count) {
    return std::exchange(rest_, rest_.mid(count)).left(count).toString();
  }

  Box sign(QChar symbol, double size, bool first) const {
    const bool spaced = size == size_ && !first;
    if (QStringView(u"=<>≤≥≈∈←→").contains(symbol))
      return glyphs(symbol, size, false, spaced ? 0.27 : 0);
    if (QStringView(u"+−±×·").contains(symbol))
      return glyphs(symbol, size, false, spaced ? 0.2 : 0);
    Box box =
        glyphs(symbol, size,
               symbol.isLetter() && !(symbol.isUpper() && symbol.script() == QChar::Script_Greek));
    if (symbol == ',') box.width += 0.17 * size;
    return box;
  }

  Box atom(double size, bool first = true) {
    if (++atoms_ > 1000) throw InputError("a formula has at most 1000 symbols");
    if ((rest_ = rest_.trimmed()).isEmpty()) return {};
    if (skip('{')) return row(size);
    if (skip('\\')) return command(size, first);
    return sign(take(1).replace('-', u'−').replace('\'', u'′').front(), size, first);
  }

  Box command(double size, bool first) {
    static const QStringList kSymbols =
        QString(
            "alphaα betaβ gammaγ deltaδ epsilonε etaη thetaθ lambdaλ muμ piπ rhoρ sigmaσ tauτ phiφ "
            "DeltaΔ "
            "in∈ le≤ ge≥ approx≈ pm± times× cdot· to→ gets← infty∞ mid| |‖ {{ }} %%")
            .split(' ');
    const qsizetype letters =
        std::ranges::find_if_not(rest_, [](QChar c) { return c.isLetter(); }) - rest_.begin();
    const QString name = take(std::max<qsizetype>(letters, 1));
    for (const QString& entry : kSymbols) {
      if (entry.chopped(1) == name) return sign(entry.back(), size, first);
    }
    if (name == "," || name == "quad") return {.width = size * (name == "," ? 0.17 : 1)};
    if (name == "text" && skip('{'))
      return glyphs(take(rest_.indexOf('}') + 1).remove('}'), size, false);
    if (name == "frac") return fraction(size);
    if (name == "sqrt") return root(size);
    if (!QStringList{"sum", "min", "max", "ln", "exp"}.contains(name))
      throw InputError("a formula has the unknown command \\" + name.toStdString());
    Box box = name == "sum" ? glyphs("∑", size * (display_ ? 1.25 : 1), false, 0.08)
                            : glyphs(name, size, false, 0.12);
    box.takesLimits = display_ && name != "ln" && name != "exp";
    return box;
  }

  Box fraction(double size) {
    const Box top = atom(display_ ? size : size * kScript);
    const Box bottom = atom(display_ ? size : size * kScript);
    Box box = {.width = std::max(top.width, bottom.width) + 0.3 * size};
    box.place(top, (box.width - top.width) / 2, -(kAxis + 0.16) * size - top.below());
    box.place(bottom, (box.width - bottom.width) / 2, (0.16 - kAxis) * size + bottom.above());
    box.path.addRect(0.08 * size, -(kAxis + 0.025) * size, box.width - 0.16 * size, 0.05 * size);
    return box;
  }

  Box root(double size) {
    const Box inner = atom(size);
    const double top = -inner.above() - 0.16 * size;
    const double bottom = inner.below() + 0.06 * size;
    QPainterPath radical({0.05 * size, bottom - 0.35 * size});
    for (const QPointF point : {QPointF(0.17 * size, bottom - 0.42 * size),
                                {0.34 * size, bottom},
                                {0.6 * size, top},
                                {0.7 * size + inner.width, top}})
      radical.lineTo(point);
    Box box = {QPainterPathStroker(QPen(Qt::black, 0.05 * size)).createStroke(radical)};
    box.place(inner, 0.66 * size, 0);
    return box;
  }

  Box withScripts(const Box& base, double size) {
    Box box = base;
    for (bool low = false; (low = skip('_')) || skip('^');) {
      const Box script = atom(size * kScript);
      if (!base.takesLimits) {
        box.place(script, base.width, size * (low ? 0.22 : -0.4));
        continue;
      }
      Box centred = {.width = std::max(box.width, script.width + 0.2 * size)};
      centred.place(box, (centred.width - box.width) / 2, 0);
      centred.place(script, (centred.width - script.width) / 2,
                    low ? base.below() + 0.14 * size + script.above()
                        : -base.above() - 0.14 * size - script.below());
      box = centred;
    }
    return box;
  }

  QStringView rest_;
  bool display_;
  double size_;  // of the outermost row, where signs get room around them
  int atoms_ = 0;
};

}  // namespace

QImage typeset(const QString& tex, double pixels, const QColor& ink, bool display,
               double sharpness) {
  Box box = Typesetter(tex, display).row(pixels);
  const double half =
      std::ceil(std::max(box.above() - kAxis * pixels, box.below() + kAxis * pixels)) + 1;
  QImage picture((QSizeF(std::ceil(box.width) + 2, 2 * half) * sharpness).toSize(),
                 QImage::Format_ARGB32_Premultiplied);
  picture.setDevicePixelRatio(sharpness);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(1, half + kAxis * pixels);
  box.path.setFillRule(Qt::WindingFill);
  painter.fillPath(box.path, ink);
  return picture;
}

}  // namespace ballast
