#pragma once

#include <QImage>
#include <filesystem>

#include "widgets/figures/figure.h"

namespace ballast {

enum class ExportFormat { Png, Svg, Pdf, Csv, Latex };  // the last only for tables
inline constexpr std::array kExportFormats = {ExportFormat::Png, ExportFormat::Svg,
                                              ExportFormat::Pdf, ExportFormat::Csv,
                                              ExportFormat::Latex};
QString extensionOf(ExportFormat format);

/// The size at which the figure reads well, with its title and caption.
QSizeF sheetSize(const Figure& figure, double leastWidth = 0);
/// Paints the figure with its title and caption, for paper.
void paintSheet(const Figure& figure, QPainter& painter, const QRectF& area);

/// The sheet at any size. Text grows with the picture, so more pixels only make it sharper.
QImage toImage(const Figure& figure, QSize pixels);
QSize defaultPixels(const Figure& figure);

/// Throws if the file cannot be written. `pixels` is for PNG.
void exportFigure(const Figure& figure, ExportFormat format, const std::filesystem::path& file,
                  QSize pixels = {});

}  // namespace ballast
