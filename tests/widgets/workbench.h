#pragma once

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include "widgets/scene/scene_panel.h"
#include "widgets/shell/main_window.h"
#include "widgets/views/card.h"

namespace ballast::test {

/// The real window, with its own settings and cache, and the moves that a user makes in it.
class Workbench {
 public:
  explicit Workbench(const QString& path = {}, QSize size = {1366, 768}) {
    window.resize(size);
    window.start(path);
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowExposed(&window))
      throw std::runtime_error("the window did not appear");
  }

  /// Call once, before the first window.
  static void prepareApplication() {
    static const QTemporaryDir kSettings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, kSettings.path());
    QApplication::setOrganizationName("ballast-tests");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    Theme::apply(false);
  }

  /// The visible widget of that type and name, once there is one. Throws if none appears.
  template <class Widget>
  Widget* find(const QString& name = {}, const QWidget* within = nullptr) const {
    Widget* found = nullptr;
    waitFor(
        [&] {
          for (Widget* widget :
               (within != nullptr ? within : &window)->findChildren<Widget*>(name)) {
            if (found == nullptr && widget->isVisible()) found = widget;
          }
          return found != nullptr;
        },
        "no visible widget " + name);
    return found;
  }

  static void waitFor(const std::function<bool()>& condition, const QString& failure) {
    if (!QTest::qWaitFor(condition, 120'000)) throw std::runtime_error(failure.toStdString());
  }

  void click(const QString& button) const {
    QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton);
  }

  void type(const QString& field, const QString& text, const QWidget* within = nullptr) const {
    auto* line = find<QLineEdit>(field, within);
    line->setFocus();
    line->selectAll();
    QTest::keyClicks(line, text);
    QTest::keyClick(line, Qt::Key_Return);
  }

  void showPage(int index) const {
    auto* tabs = find<QTabBar>();
    QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
    settle();
  }

  /// Triggers the menu entry whose text, without its accelerator, starts with `text`.
  void choose(const QString& text, const QWidget* within = nullptr) const {
    for (const QMenu* menu :
         (within != nullptr ? within : window.menuWidget())->findChildren<QMenu*>()) {
      for (QAction* action : menu->actions()) {
        if (action->text().remove('&').startsWith(text)) return action->trigger();
      }
    }
    throw std::runtime_error("no menu entry " + text.toStdString());
  }

  /// Runs `action`, and lets `answer` deal with each dialog that it opens.
  static void answering(const std::function<void(QDialog*)>& answer,
                        const std::function<void()>& action) {
    QTimer watcher;
    QObject::connect(&watcher, &QTimer::timeout, [&] {
      if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget())) answer(dialog);
    });
    watcher.start(20);
    action();
  }

  /// Runs `action`, gives `path` to its file dialog, and accepts any other.
  static void withFile(const QString& path, const std::function<void()>& action) {
    answering(
        [&](QDialog* dialog) {
          if (auto* name = dialog->findChild<QLineEdit*>("fileNameEdit")) name->setText(path);
          if (!dialog->inherits("QProgressDialog")) dialog->accept();
        },
        action);
  }

  /// Long enough for the coalesced redraw and the pages' cards.
  static void settle() { QTest::qWait(400); }

  void finishJobs() {
    waitFor([&] { return !session.worker().isBusy(); }, "the job did not end");
    settle();
  }

  /// The card once it shows a figure that `accept` agrees with.
  Card* cardWith(const QString& name, const std::function<bool(const Figure&)>& accept) const {
    Card* card = find<Card>(name);
    waitFor([&] { return card->figure() != nullptr && accept(*card->figure()); },
            name + " did not show it");
    return card;
  }

  void clickCell(const Card* card, HeatMap::Place place) const {
    auto* view = find<HeatMapView>({}, card);
    QTest::mouseClick(view, Qt::LeftButton, {},
                      view->map()->cellRect(view->figureArea(), place).center().toPoint());
  }

  QTemporaryDir cache;
  Session session{BALLAST_CLI, toPath(cache.path())};
  MainWindow window{session};
};

}  // namespace ballast::test
