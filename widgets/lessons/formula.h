#pragma once

#include <QImage>

namespace ballast {

/// Sets a formula in a small part of TeX: letters, Greek, the usual signs, `_` and `^`, `\frac`,
/// `\sqrt`, `\text`, and `\sum`, `\min` and `\max` with what they run over. The middle of the
/// picture is the formula's axis. Throws InputError for a command that it does not know.
QImage typeset(const QString& tex, double pixels, const QColor& ink, bool display,
               double sharpness);

}  // namespace ballast
