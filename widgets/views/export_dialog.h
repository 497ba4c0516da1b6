#pragma once

#include <QWidget>

#include "widgets/figures/export.h"

namespace ballast {

/// Asks where to save the figure, and for a PNG how large. The figure is held by value because
/// results may replace it while the dialog is open.
void askAndExport(QWidget* parent, std::shared_ptr<const Figure> figure, ExportFormat format);

}  // namespace ballast
