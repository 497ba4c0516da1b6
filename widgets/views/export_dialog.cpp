#include "widgets/views/export_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSpinBox>

#include "widgets/views/dialogs.h"

namespace ballast {
namespace {

std::optional<QSize> askPixels(QWidget* parent, QSize suggestion) {
  QDialog dialog(parent);
  dialog.setWindowTitle(QObject::tr("Picture size"));
  auto* form = new QFormLayout(&dialog);
  const auto addSide = [&](const QString& label, int pixels) {
    auto* side = new QSpinBox;
    side->setRange(64, 16000);
    side->setValue(pixels);
    side->setSuffix(QObject::tr(" pixels"));
    form->addRow(label, side);
    return side;
  };
  const QSpinBox* width = addSide(QObject::tr("&Width"), suggestion.width());
  const QSpinBox* height = addSide(QObject::tr("&Height"), suggestion.height());
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  form->addRow(buttons);
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  return QSize(width->value(), height->value());
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): see the header
void askAndExport(QWidget* parent, std::shared_ptr<const Figure> figure, ExportFormat format) {
  if (!figure) return;
  const auto pixels =
      format == ExportFormat::Png ? askPixels(parent, defaultPixels(*figure)) : QSize();
  if (!pixels) return;
  const auto file =
      askFileToSave(parent, QObject::tr("Export"), figure->title, extensionOf(format));
  if (!file) return;
  attempt(parent, QObject::tr("The chart was not exported"),
          [&] { exportFigure(*figure, format, *file, *pixels); });
}

}  // namespace ballast
