// The window without a mouse.

#include <QRadioButton>

#include <QToolTip>
#include <QTreeWidget>

#include "tests/support.h"
#include "tests/widgets/workbench.h"
#include "widgets/forms/density_view.h"
#include "widgets/views/line_chart_view.h"

using namespace ballast;
using namespace ballast::test;

namespace {

void press(const Workbench& bench, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
  QTest::keyClick(bench.window.windowHandle(), key, modifiers);
}

/// Presses Tab until the focus is on a widget of that type, and of that name if one is given.
template <class Widget>
Widget* tabTo(const Workbench& bench, const QString& name = {}) {
  for (int presses = 0; presses < 300; ++presses) {
    press(bench, Qt::Key_Tab);
    auto* widget = dynamic_cast<Widget*>(bench.window.focusWidget());
    if (widget != nullptr && (name.isEmpty() || widget->objectName() == name)) return widget;
  }
  throw std::runtime_error("Tab does not reach " + name.toStdString());
}

/// The controls on show that a full round of Tab misses.
QStringList missedByTab(const Workbench& bench) {
  QSet<QWidget*> reached;
  for (press(bench, Qt::Key_Tab); !reached.contains(bench.window.focusWidget());
       press(bench, Qt::Key_Tab)) {
    reached << bench.window.focusWidget();
    // Within a group of buttons, the arrow keys move.
    const auto* button = qobject_cast<QAbstractButton*>(bench.window.focusWidget());
    Random random(1, {});
    for (int i = 0; button != nullptr && button->group() != nullptr && i < 200; ++i) {
      press(bench, static_cast<Qt::Key>(Qt::Key_Left + random.below(4)));
      reached << bench.window.focusWidget();
    }
  }
  QStringList missed;
  for (QWidget* widget : bench.window.findChildren<QWidget*>()) {
    const bool isControl =
        std::ranges::any_of(std::array{"QAbstractButton", "QLineEdit", "QComboBox", "QSlider",
                                       "QTabBar", "QTreeView", "QTableView", "ballast::HeatMapView",
                                       "ballast::LineChartView", "ballast::DensityView"},
                            [&](const char* type) { return widget->inherits(type); });
    if (isControl && widget->isVisible() && widget->isEnabled() && !reached.contains(widget))
      missed << widget->metaObject()->className() + (' ' + widget->objectName());
  }
  return missed;
}

}  // namespace

class KeyboardTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("keys.toml");

 private Q_SLOTS:
  void initTestCase() {
    Workbench::prepareApplication();
    writeFile(
        toPath(project_),
        "seeds = 2\n[task]\nname = 'cartpole'\n[[agent]]\nname = 'A'\nrobustness = 'randomized'\n"
        "ppo.iterations = 3\nuncertainty.mass = {}\n[[sweep]]\nepisodes = 2\n"
        "[[transfer]]\nsource = 'system'\ntarget = 'system'\n");
  }

  void editTrainAndExplore() {
    Workbench bench(project_);
    QVERIFY(QTest::qWaitForWindowActive(&bench.window));
    tabTo<QTreeWidget>(bench);
    for (const Qt::Key key : {Qt::Key_Home, Qt::Key_Down, Qt::Key_Down}) press(bench, key);
    Workbench::settle();
    tabTo<DensityView>(bench);
    press(bench, Qt::Key_Right);
    QCOMPARE(bench.session.project().agents[0].robustness.uncertainty.at("mass").spread, 0.25);
    press(bench, Qt::Key_F5);
    bench.finishJobs();
    QVERIFY(bench.session.results().missing().empty());

    tabTo<HeatMapView>(bench);
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Up, Qt::Key_Return}) press(bench, key);
    QCOMPARE(bench.session.selection().cell, 11);
    tabTo<LineChartView>(bench);
    press(bench, Qt::Key_Right);
    VERIFY_CONTAINS(QToolTip::text().toStdString(), "A: ");

    for (int page = 6; page >= 0; --page) {
      press(bench, static_cast<Qt::Key>(Qt::Key_1 + page), Qt::ControlModifier);
      Workbench::settle();
      QCOMPARE(bench.find<QTabBar>()->currentIndex(), page);
      QCOMPARE(missedByTab(bench).join(", "), "");
    }
  }

  void aLessonIsTaken() {
    Workbench bench(project_);
    QVERIFY(QTest::qWaitForWindowActive(&bench.window));
    press(bench, Qt::Key_7, Qt::ControlModifier);
    tabTo<QAbstractButton>(bench, "lesson2");
    press(bench, Qt::Key_Space);
    press(bench, Qt::Key_Right, Qt::AltModifier);
    Workbench::settle();
    const QRadioButton* answer = tabTo<QRadioButton>(bench);
    press(bench, Qt::Key_Space);
    QVERIFY(answer->isChecked());
    press(bench, Qt::Key_Right, Qt::AltModifier);
    Workbench::settle();
    const double radius = bench.session.project().lab.ambiguity.radius;
    press(bench, Qt::Key_PageUp);
    QVERIFY(bench.session.project().lab.ambiguity.radius > radius);
    QCOMPARE(missedByTab(bench).join(", "), "");
  }
};

QTEST_MAIN(KeyboardTest)
#include "keyboard_test.moc"
