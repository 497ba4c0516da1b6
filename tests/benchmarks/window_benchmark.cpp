// Times the window while it runs a project from an empty cache: the quick start, or the one given.
// Arguments: [WIDTH HEIGHT [PROJECT]], or "soak MINUTES" to watch the memory in live mode.
#include <fmt/format.h>
#include <sys/resource.h>

#include <QDateTime>
#include <QElapsedTimer>
#include <QProcess>
#include <QSlider>

#include "core/tasks/catalog.h"
#include "tests/widgets/workbench.h"
#include "widgets/debug/debugger.h"
#include "widgets/forms/density_view.h"
#include "widgets/lab/board.h"
#include "widgets/views/line_chart_view.h"

namespace ballast::test {
namespace {

constexpr const char* kLaunchTime = "BALLAST_BENCHMARK_LAUNCH";

/// The longest time that the event loop was away, as a timer that always wants to fire sees it.
class StallMeter {
 public:
  StallMeter() {
    timer_.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer_, &QTimer::timeout,
                     [this] { longest_ = std::max(longest_, clock_.restart()); });
    timer_.start(1);
    clock_.start();
  }
  qint64 longest() const { return longest_; }

 private:
  QTimer timer_;
  QElapsedTimer clock_;
  qint64 longest_ = 0;
};

void runFor(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
  loop.exec();
}

/// From a move of the slider to the painted picture, on a 30 by 30 cliff walk.
void measureLab(Workbench& bench) {
  bench.showPage(5);
  const Card* card = bench.find<Card>("Values and policies");
  auto* slider = bench.find<QSlider>("radiusSlider");
  const auto awaitPicture = [&] {
    const auto isCurrent = [&] {
      return static_cast<const Board*>(card->figure())->solved->settings ==
             bench.session.project().lab;
    };
    while (!isCurrent()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
  };
  for (const SetKind kind :
       {SetKind::L1, SetKind::Interval, SetKind::Entropy, SetKind::Likelihood}) {
    bench.session.document().edit("", [&](Project& project) {
      project.lab.grid.resize(30, 30);
      project.lab.ambiguity = {kind, 0};
    });
    awaitPicture();
    std::vector<qint64> times;
    // To the end and back, a fortieth of the way at a time.
    for (int move = 1; move < 80; ++move) {
      QElapsedTimer clock;
      clock.start();
      slider->setValue(slider->maximum() * (40 - std::abs(40 - move)) / 40);
      awaitPicture();
      times.push_back(clock.elapsed());
    }
    std::ranges::sort(times);
    fmt::print("{:<44} {:>6} ms, at most {}\n",
               "Slider to picture, 30 by 30, " + optionOf(kind).name, times[times.size() / 2],
               times.back());
  }
}

void print(const std::string& name, qint64 milliseconds) {
  fmt::print("{:<44} {:>6} ms\n", name, milliseconds);
  std::fflush(stdout);
}

qint64 millisecondsOf(const std::function<void()>& action) {
  QElapsedTimer clock;
  clock.start();
  action();
  return clock.elapsed();
}

void awaitThat(const std::function<bool()>& condition) {
  while (!condition()) runFor(1);
}

/// Drags the first density's upper handle by a few pixels.
void dragSpread(const Workbench& bench, int pixels) {
  auto* density = bench.find<DensityView>();
  const QPoint handle = density->handle(1).toPoint();
  QTest::mousePress(density, Qt::LeftButton, {}, handle);
  QTest::mouseMove(density, handle + QPoint(pixels, 0));
  QTest::mouseRelease(density, Qt::LeftButton, {}, handle + QPoint(pixels, 0));
}

void measureLive(Workbench& bench) {
  bench.showPage(0);
  bench.click("live");
  const Card* map = bench.find<Card>("Heat map");
  const StallMeter stalls;
  for (const int agent : {1, 2}) {
    bench.session.selectAgent(agent, {}, Selection::Kind::Agent);
    std::vector<qint64> times;
    for (int drag = 0; drag < 5; ++drag) {
      runFor(300);
      dragSpread(bench, 9);
      times.push_back(millisecondsOf([&] {
        awaitThat([&] { return map->isOutOfDate(); });
        awaitThat([&] { return !map->isOutOfDate(); });
      }));
    }
    std::ranges::sort(times);
    fmt::print("{:<44} {:>6} ms, at most {}\n",
               "Live: slider to map, " + bench.session.project().agents[agent].name, times[2],
               times.back());
  }
  print("Longest gap between events in live mode", stalls.longest());
  bench.click("live");
  bench.session.worker().cancel();
}

void measureDebugging(Workbench& bench) {
  bench.session.selectAgent(0, {}, Selection::Kind::Agent);
  bench.showPage(4);
  const Card* map = bench.find<Card>("Debug map");
  const Debugger& debugger = *bench.window.findChild<Debugger*>();
  qint64 slowest = 0;
  for (int cell = 0; cell < 10; ++cell) {
    const Condition before = debugger.recording()->script().condition;
    slowest =
        std::max(slowest, millisecondsOf([&] {
                   bench.clickCell(map, {0, cell, cell});
                   awaitThat([&] { return debugger.recording()->script().condition != before; });
                   QApplication::processEvents();
                 }));
  }
  print("Click on a cell to its replay, at most", slowest);
  print("Harden, with its tests, on 5 seeds", millisecondsOf([&] {
          bench.click("harden");
          awaitThat([&] { return !bench.session.worker().isBusy(); });
        }));
  awaitThat([&] { return debugger.step() == debugger.recording()->steps(); });
  runFor(1000);
  const std::clock_t start = std::clock();
  runFor(3000);
  print("Processor time in 3 s of rest", (std::clock() - start) * 1000 / CLOCKS_PER_SEC);
}

void measureScenes(Workbench& bench) {
  constexpr int kFrames = 40;
  for (const Option& option : taskOptions()) {
    if (option.name == kCustomTask) continue;
    const auto task = std::make_shared<Task>(defaultTaskSettings(option.name));
    Condition heavier = {task->nominalValues()};
    heavier.values[task->parameterIndex("mass")] *= 2;
    Playback playback({task, Engine::Bullet, {heavier}});
    playback.setPolicy(std::make_shared<RandomPolicy>(task->actionSpace()));
    SceneView view;
    view.resize(1280, 720);
    view.show();
    bench.window.hide();
    runFor(100);
    print(fmt::format("A frame of {} at 1280 by 720", option.label),
          millisecondsOf([&] {
            for (int frame = 0; frame < kFrames; ++frame) {
              playback.advance(1.0 / 30);
              view.setStage(stageOf(playback.shot(), agentColour(0)));
              view.canvas()->repaint();
            }
          }) / kFrames);
  }
}

void measureHoverAndZoom(const std::string& name, QWidget& view, QWidget& target) {
  view.resize(1000, 700);
  view.show();
  runFor(300);
  qint64 hover = 0;
  qint64 zoom = 0;
  for (int turn = 0; turn < 20; ++turn) {
    const QPoint at(300 + 10 * turn, 300);
    QWheelEvent wheel(at, target.mapToGlobal(at), {}, {0, turn % 10 < 5 ? 120 : -120}, {}, {},
                      Qt::NoScrollPhase, false);
    QMouseEvent move(QEvent::MouseMove, at, target.mapToGlobal(at), Qt::NoButton, {}, {});
    const auto send = [&](QEvent& event) {
      return millisecondsOf([&] {
        QApplication::sendEvent(&target, &event);
        QApplication::processEvents();
      });
    };
    hover = std::max(hover, send(move));
    zoom = std::max(zoom, send(wheel));
  }
  print("Hovering on " + name + ", at most", hover);
  print("Zooming on " + name + ", at most", zoom);
}

void measureLargeFigures() {
  const auto map = std::make_shared<HeatMap>();
  map->x = map->y = {"Axis", std::vector<double>(200)};
  for (HeatMap::Scale* scale : {&map->x, &map->y})
    std::iota(scale->points.begin(), scale->points.end(), 1);
  map->panels = {{"Map"}};
  for (int cell = 0; cell < 200 * 200; ++cell)
    map->panels[0].cells.push_back({.value = std::sin(cell), .episodes = 1, .index = cell});
  HeatMapView mapView;
  mapView.setMap(map, {});
  measureHoverAndZoom("a 200 by 200 map", mapView, mapView);

  const auto chart = std::make_shared<LineChart>();
  chart->curves = {{"Curve", agentColour(0)}};
  Random random(1, {});
  for (int i = 0; i < 1'000'000; ++i) {
    const double y = std::sin(i * 1e-5) + 0.2 * random.normal();
    chart->curves[0].points.push_back({1.0 * i, y, Range{y - 0.2, y + 0.2}, 5});
  }
  LineChartView chartView;
  chartView.setFigure(chart);
  measureHoverAndZoom("a million points", chartView, *chartView.viewport());
}

/// Moves a spread every two seconds, with short trainings, and prints both processes' memory.
void soak(int minutes) {
  Workbench::prepareApplication();
  Workbench bench;
  bench.click("cancel");
  bench.click("live");
  bench.find<ScenePanel>()->setPlaying(false);
  // Without the pages of files, which the system takes back at will.
  const auto megabytes = [](qint64 process) {
    QFile status(QString("/proc/%1/statm").arg(process));
    const QByteArrayList pages =
        status.open(QFile::ReadOnly) ? status.readAll().split(' ') : QByteArrayList();
    return (pages.value(1).toDouble() - pages.value(2).toDouble()) / 256;
  };
  Random random(1, {});
  QElapsedTimer clock;
  clock.start();
  for (int minute = 1; minute <= minutes; ++minute) {
    while (clock.elapsed() < minute * qint64{60'000}) {
      bench.session.document().edit("", [&](Project& project) {
        project.seeds = 2;
        project.agents[1].learner.ppo.iterations = 2;
        project.agents[1].robustness.uncertainty.begin()->second.spread = random.uniform(0, 0.9);
      });
      runFor(random.below(4) == 0 ? 90 : 2000);
    }
    fmt::print("Minute {}: window {:.1f} MB, worker {:.1f} MB\n", minute,
               megabytes(QApplication::applicationPid()),
               megabytes(bench.session.worker().processId()));
    std::fflush(stdout);
  }
}

void measure(const QStringList& arguments) {
  if (arguments.value(1) == "soak") return soak(arguments.value(2).toInt());
  Workbench::prepareApplication();
  Workbench bench(arguments.value(3),
                  {arguments.value(1, "1366").toInt(), arguments.value(2, "768").toInt()});
  Worker& worker = bench.session.worker();
  QApplication::processEvents();
  fmt::print("Window of {} by {}\n", bench.window.width(), bench.window.height());
  fmt::print("{:<44} {:>6} ms\n", "From launch to the first picture",
             QDateTime::currentMSecsSinceEpoch() - qgetenv(kLaunchTime).toLongLong());

  auto* tabs = bench.find<QTabBar>();
  if (!worker.isBusy()) bench.click("run");
  QElapsedTimer clock;
  clock.start();
  qint64 slowestCancel = 0;
  {
    const StallMeter stalls;
    for (int turn = 1; worker.isBusy(); ++turn) {
      runFor(100);
      // As a user would: look at each page, pick another agent, and now and then cancel and
      // restart.
      if (turn % 10 == 0) tabs->setCurrentIndex((tabs->currentIndex() + 1) % tabs->count());
      if (turn % 10 == 5)
        bench.session.selectAgent(turn / 10 % 3, bench.session.selection().levels,
                                  Selection::Kind::Agent);
      if (turn % 37 != 0 || turn > 150 || !worker.isBusy()) continue;
      QElapsedTimer cancelling;
      cancelling.start();
      worker.cancel();
      while (worker.isBusy()) runFor(1);
      slowestCancel = std::max(slowestCancel, cancelling.elapsed());
      bench.session.run("Again");
    }
    fmt::print("{:<44} {:>6} ms\n", "Longest gap between events while jobs run", stalls.longest());
  }
  fmt::print("{:<44} {:>6} ms\n", "Slowest Cancel", slowestCancel);
  fmt::print("{:<44} {:>6} ms\n", "The whole job, with its restarts", clock.elapsed());
  if (arguments.size() <= 3) {
    measureLive(bench);
    measureDebugging(bench);
    measureLab(bench);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:<44} {:>6} MB\n", "Peak memory of the window", usage.ru_maxrss / 1024);
  measureScenes(bench);
  bench.window.hide();
  measureLargeFigures();
}

}  // namespace
}  // namespace ballast::test

int main(int argc, char** argv) {
  using namespace ballast::test;
  const QApplication application(argc, argv);
  // The measured copy is launched afresh, so that loading its libraries counts too.
  if (!qEnvironmentVariableIsSet(kLaunchTime)) {
    qputenv(kLaunchTime, QByteArray::number(QDateTime::currentMSecsSinceEpoch()));
    return QProcess::execute(QApplication::applicationFilePath(), QApplication::arguments().mid(1));
  }
  measure(QApplication::arguments());
}
