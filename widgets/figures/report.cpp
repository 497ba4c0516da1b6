#include "widgets/figures/report.h"

#include <fmt/format.h>

#include <QBuffer>
#include <QPdfWriter>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "widgets/figures/export.h"
#include "widgets/figures/report_contents.h"
#include "widgets/style/controls.h"

namespace ballast {
namespace {

/// Flows figures down A4 pages.
class Pages {
 public:
  Pages(QIODevice& device, const QString& title) : pdf_(&device), title_(title) {
    pdf_.setTitle(title);
    pdf_.setCreator(QString("Ballast %1").arg(version()));
    pdf_.setPageLayout({QPageSize(QPageSize::A4),
                        QPageLayout::Portrait,
                        {14, 14, 14, 10},
                        QPageLayout::Millimeter});
    painter_.begin(&pdf_);
    painter_.scale(pdf_.width() / kWidth, pdf_.width() / kWidth);
    bottom_ = kWidth * pdf_.height() / pdf_.width() - kFooter;
    paintFooter();
  }

  void addText(const QString& text, int size, QFont::Weight weight, const QColor& colour) {
    painter_.setFont(figureFont(size, weight));
    painter_.setPen(colour);
    QRectF used;
    painter_.drawText({kIndent, y_, kWidth - 2 * kIndent, bottom_}, Qt::TextWordWrap, text, &used);
    y_ += used.height() + 8;
  }

  /// The heading waits for a figure, so that it is never alone, or last on a page.
  void startSection(const QString& heading) { heading_ = heading; }

  void add(const Figure& figure) {
    constexpr size_t kRowsOnAPage = 40;
    const auto* table = dynamic_cast<const TableFigure*>(&figure);
    if (table == nullptr || table->text.rows.size() <= kRowsOnAPage) return place(figure);
    const auto& rows = table->text.rows;
    for (size_t first = 0; first < rows.size(); first += kRowsOnAPage) {
      place(TableFigure({.title = table->text.title + (first > 0 ? " (continued)" : ""),
                         .caption = table->text.caption,
                         .header = table->text.header,
                         .rows = {rows.data() + first,
                                  rows.data() + std::min(first + kRowsOnAPage, rows.size())}}));
    }
  }

 private:
  static constexpr double kWidth = 800;
  static constexpr double kFooter = 24;
  static constexpr double kIndent = 14;
  static constexpr double kHeading = 44;

  void place(const Figure& figure) {
    const QSizeF size = sheetSize(figure, kWidth);
    const double scale = std::min(kWidth / size.width(), (bottom_ - kHeading) / size.height());
    if (y_ + size.height() * scale + (heading_.isEmpty() ? 0 : kHeading) > bottom_) {
      pdf_.newPage();
      y_ = 0;
      paintFooter();
    }
    if (!heading_.isEmpty()) {
      y_ += 10;
      addText(std::exchange(heading_, {}), 19, QFont::DemiBold, Theme::light().accent);
    }
    painter_.save();
    painter_.translate(0, y_);
    painter_.scale(scale, scale);
    paintSheet(figure, painter_, {QPointF(), size});
    painter_.restore();
    y_ += size.height() * scale;
  }

  void paintFooter() {
    const QRectF line(kIndent, bottom_ + 6, kWidth - 2 * kIndent, kFooter - 6);
    painter_.setFont(figureFont(10));
    painter_.setPen(Theme::light().muted);
    drawLine(painter_, line.adjusted(0, 0, -60, 0), Qt::AlignLeft, title_);
    drawLine(painter_, line, Qt::AlignRight, QString::number(++page_));
  }

  QPdfWriter pdf_;
  QPainter painter_;
  QString title_;
  QString heading_;
  double bottom_ = 0;
  double y_ = 0;
  int page_ = 0;
};

QString introduction(const Results& results) {
  QString text = QObject::tr(
                     "Made with Ballast %1. Seeds for each agent: %2, from seed %3. Every interval "
                     "is over seeds, "
                     "and never over episodes. With many comparisons, about one in twenty will "
                     "look clear by chance.")
                     .arg(version())
                     .arg(results.project().seeds)
                     .arg(results.project().seed);
  if (const std::string& writer = results.project().writtenBy; writer != version())
    text += QObject::tr("\nThe run comes from Ballast %1.").arg(qt(writer));
  if (const size_t missing = results.missing().size(); missing > 0) {
    text += QObject::tr("\nThe run is not complete: %1 of its %2 trainings and sweeps are missing.")
                .arg(missing)
                .arg(results.pieces().size());
  }
  return text;
}

}  // namespace

void writePdfReport(const Results& results, const std::filesystem::path& file,
                    const ReportProgress& progress) {
  const FinishedResults source(results);
  const std::vector<ReportSection> sections = reportContents(source);
  double total = 0;
  for (const ReportSection& section : sections)
    total += static_cast<double>(section.figures.size());
  QBuffer buffer;
  buffer.open(QBuffer::WriteOnly);
  {
    Pages pages(buffer, qt(results.project().title));
    pages.addText(qt(results.project().title), 26, QFont::DemiBold, Theme::light().text);
    pages.addText(introduction(results), 12, QFont::Normal, Theme::light().muted);
    double done = 0;
    for (const ReportSection& section : sections) {
      pages.startSection(section.heading);
      for (const auto& make : section.figures) {
        if (progress && !progress(done++ / total)) return;
        if (const auto figure = make()) pages.add(*figure);
      }
    }
  }
  writeFile(file, buffer.data().toStdString());
}

void writeReportFolder(const Results& results, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  const FinishedResults source(results);
  int number = 0;
  for (const ReportSection& section : reportContents(source)) {
    for (const auto& make : section.figures) {
      const auto figure = make();
      if (!figure) continue;
      const QString name = figure->title.contains(section.heading)
                               ? figure->title
                               : section.heading + ' ' + figure->title;
      const std::string stem =
          fmt::format("{:03}-{}.", ++number, lowerCase(fileNamePart(name.toStdString())));
      std::vector formats = {ExportFormat::Png, ExportFormat::Csv};
      if (dynamic_cast<const TableFigure*>(figure.get()) != nullptr)
        formats.push_back(ExportFormat::Latex);
      for (const ExportFormat format : formats)
        exportFigure(*figure, format, folder / (stem + extensionOf(format).toStdString()));
    }
  }
}

}  // namespace ballast
