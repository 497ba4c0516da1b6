#include "widgets/figures/export.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <cmath>

#include "core/base/files.h"
#include "widgets/figures/table_figure.h"

namespace ballast {
namespace {

constexpr double kMargin = 14;
constexpr double kTitleHeight = 26;

double captionHeight(const Figure& figure, double width) {
  if (figure.caption.isEmpty()) return 0;
  return 8 + QFontMetricsF(figureFont(11))
                 .boundingRect({0, 0, width, 1e4}, Qt::TextWordWrap, figure.caption)
                 .height();
}

void paintOn(QPaintDevice& device, const Figure& figure, QSizeF size) {
  QPainter painter(&device);
  const double scale = device.width() / size.width();
  painter.scale(scale, scale);
  paintSheet(figure, painter, {QPointF(), size});
}

}  // namespace

QString extensionOf(ExportFormat format) {
  return std::array{"png", "svg", "pdf", "csv", "tex"}[static_cast<size_t>(format)];
}

QSizeF sheetSize(const Figure& figure, double leastWidth) {
  const QSizeF size = figure.naturalSize().expandedTo({leastWidth - 2 * kMargin, 0});
  return size +
         QSizeF(2 * kMargin, 2 * kMargin + kTitleHeight + captionHeight(figure, size.width()));
}

void paintSheet(const Figure& figure, QPainter& painter, const QRectF& area) {
  const Theme& theme = Theme::light();
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
  painter.fillRect(area, theme.card);
  const QRectF inner = area.adjusted(kMargin, kMargin, -kMargin, -kMargin);
  const double caption = captionHeight(figure, inner.width());
  painter.setPen(theme.text);
  painter.setFont(figureFont(14, QFont::DemiBold));
  drawLine(painter, {inner.topLeft(), QSizeF(inner.width(), kTitleHeight - 6)}, Qt::AlignLeft,
           figure.outOfDate ? figure.title + " (" + outOfDateText() + ")" : figure.title);
  painter.setPen(theme.muted);
  painter.setFont(figureFont(11));
  painter.drawText(inner, Qt::AlignBottom | Qt::TextWordWrap, figure.caption);
  figure.paint(painter, inner.adjusted(0, kTitleHeight, 0, -caption), theme);
  painter.restore();
}

QSize defaultPixels(const Figure& figure) { return (sheetSize(figure) * 3).toSize(); }

QImage toImage(const Figure& figure, QSize pixels) {
  const QSizeF natural = sheetSize(figure);
  const double scale =
      std::min(pixels.width() / natural.width(), pixels.height() / natural.height());
  QImage image(pixels, QImage::Format_RGB32);
  if (image.isNull())
    throw std::runtime_error("there is not enough memory for a picture this large");
  image.fill(Theme::light().card);
  paintOn(image, figure, QSizeF(pixels) / scale);
  return image;
}

void exportFigure(const Figure& figure, ExportFormat format, const std::filesystem::path& file,
                  QSize pixels) {
  if (format == ExportFormat::Csv) return writeFile(file, toCsv(figure.table()));
  if (format == ExportFormat::Latex)
    return writeFile(file, toLatex(dynamic_cast<const TableFigure&>(figure).text));
  QBuffer buffer;
  buffer.open(QBuffer::WriteOnly);
  const QSizeF size = sheetSize(figure);
  if (format == ExportFormat::Png) {
    toImage(figure, pixels.isValid() ? pixels : defaultPixels(figure)).save(&buffer, "PNG");
  } else if (format == ExportFormat::Svg) {
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setResolution(96);
    svg.setSize(size.toSize());
    svg.setViewBox(QRectF(QPointF(), size));
    svg.setTitle(figure.title.toHtmlEscaped());
    svg.setDescription(" ");
    paintOn(svg, figure, size);
  } else {
    QPdfWriter pdf(&buffer);
    pdf.setTitle(figure.title);
    pdf.setPageLayout({QPageSize(size * 0.75, QPageSize::Point, {}, QPageSize::ExactMatch),
                       QPageLayout::Portrait,
                       {}});
    paintOn(pdf, figure, size);
  }
  writeFile(file, buffer.data().toStdString());
}

}  // namespace ballast
