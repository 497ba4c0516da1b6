#include "widgets/style/theme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QStyleFactory>
#include <span>

namespace ballast {
namespace {

const Theme& darkTheme() {
  static const Theme kDark = {.dark = true,
                              .window = 0x16191f,
                              .card = 0x20252d,
                              .border = 0x363d49,
                              .grid = 0x2f3640,
                              .text = 0xe4e8ee,
                              .muted = 0x9aa5b4,
                              .accent = 0x4c9be8,
                              .warning = 0xf0b04a,
                              .error = 0xf27d72,
                              .sky = 0x1b222d,
                              .ground = 0x353f4d};
  return kDark;
}

const Theme*& currentTheme() {
  static const Theme* current = &Theme::light();
  return current;
}

QColor alongStops(std::span<const QRgb> stops, double share) {
  const double position = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
  const auto mix = [&](int (*channel)(QRgb)) {
    return qRound(std::lerp(channel(stops[below]), channel(stops[below + 1]),
                            position - static_cast<double>(below)));
  };
  return {mix(qRed), mix(qGreen), mix(qBlue)};
}

QPalette paletteOf(const Theme& theme) {
  QPalette palette(theme.card, theme.window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, faded(theme.muted, 0.7));
  }
  for (const auto role : {QPalette::Base, QPalette::Button, QPalette::ToolTipBase}) {
    palette.setColor(role, theme.card);
  }
  palette.setColor(QPalette::AlternateBase, theme.window);
  palette.setColor(QPalette::PlaceholderText, theme.muted);
  palette.setColor(QPalette::Highlight, theme.accent);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, theme.accent);
  return palette;
}

QString styleSheetOf(const Theme& theme) {
  QFile file(":/resources/style.qss");
  QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
  const std::initializer_list<std::pair<const char*, QColor>> colours = {
      {"@window", theme.window},
      {"@card", theme.card},
      {"@border", theme.border},
      {"@text", theme.text},
      {"@muted", theme.muted},
      {"@accent", theme.accent},
      {"@warning", theme.warning},
      {"@error", theme.error},
      {"@tint", theme.dark ? QColor(0x27384b) : QColor(0xdae7f4)}};
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name(QColor::HexArgb));
  return sheet;
}

}  // namespace

const Theme& Theme::light() {
  static const Theme kLight = {.window = 0xeff2f6,
                               .card = 0xffffff,
                               .border = 0xd5dbe4,
                               .grid = 0xe7ebf0,
                               .text = 0x1c2430,
                               .muted = 0x5d6979,
                               .accent = 0x1667b8,
                               .warning = 0xa85d00,
                               .error = 0xb8291f,
                               .sky = 0xe9f0f8,
                               .ground = 0xd3dbe5};
  return kLight;
}

const Theme& Theme::current() { return *currentTheme(); }

void Theme::apply(bool dark) {
  currentTheme() = dark ? &darkTheme() : &light();
  QFont font = QApplication::font();
  font.setFamilies({"Inter", font.family()});
  font.setPointSizeF(9.5);
  QApplication::setFont(font);
  QApplication::setStyle(QStyleFactory::create("Fusion"));
  QApplication::setPalette(paletteOf(current()));
  qApp->setStyleSheet(styleSheetOf(current()));
}

QColor agentColour(int index) {
  // Okabe and Ito's colours, which stay apart under colour blindness, and two more.
  constexpr std::array<QRgb, 8> kColours = {0x1f7fc4, 0xe69f00, 0x009e73, 0xcc79a7,
                                            0xd55e00, 0x56b4e9, 0x8a6bd1, 0x9a8f1c};
  return index < 0 ? QColor(0x8a94a1) : QColor(kColours[index % kColours.size()]);
}

QColor sequentialColour(double share) {
  constexpr std::array<QRgb, 11> kViridis = {0x440154, 0x482475, 0x414487, 0x355f8d,
                                             0x2a788e, 0x21918c, 0x22a884, 0x44bf70,
                                             0x7ad151, 0xbddf26, 0xfde725};
  return alongStops(kViridis, share);
}

QColor divergingColour(double share) {
  constexpr std::array<QRgb, 5> kStops = {0xa6500a, 0xeba55f, 0xf6f6f6, 0x7fb2d8, 0x1c5c9e};
  return alongStops(kStops, share);
}

QColor inkOn(const QColor& background) {
  const double luma =
      0.3 * background.redF() + 0.59 * background.greenF() + 0.11 * background.blueF();
  return luma > 0.52 ? QColor(0x14181f) : QColor(Qt::white);
}

QColor faded(QColor colour, double opacity) {
  colour.setAlphaF(static_cast<float>(opacity * colour.alphaF()));
  return colour;
}

QFont figureFont(int pixels, QFont::Weight weight) {
  QFont font = QApplication::font();
  font.setPixelSize(pixels);
  font.setWeight(weight);
  // Hinted widths hold at one scale only, and exports are drawn at any.
  font.setHintingPreference(QFont::PreferVerticalHinting);
  return font;
}

}  // namespace ballast
