#pragma once

#include <QColor>
#include <QFont>

namespace ballast {

struct Theme {
  bool dark = false;
  QColor window;
  QColor card;
  QColor border;
  QColor grid;
  QColor text;
  QColor muted;
  QColor accent;
  QColor warning;
  QColor error;
  QColor sky;
  QColor ground;

  /// Exports are always light, since they end up on paper and slides.
  static const Theme& light();
  static const Theme& current();
  /// Restyles the whole application.
  static void apply(bool dark);
};

/// The colour of the agent with this index; negative for the random baseline's grey.
QColor agentColour(int index);

/// Viridis, which is perceptually uniform, for a `share` from 0 to 1.
QColor sequentialColour(double share);
/// Orange through white to blue, for differences.
QColor divergingColour(double share);
/// Black or white, whichever can be read on `background`.
QColor inkOn(const QColor& background);
QColor faded(QColor colour, double opacity);

/// The application's font at a size in pixels, so that a figure lays out alike on any device.
QFont figureFont(int pixels, QFont::Weight weight = QFont::Normal);

}  // namespace ballast
