// Times the window while it runs a project from an empty cache: the quick start, or the one given.
// Arguments: [WIDTH HEIGHT [PROJECT]].
#include <fmt/format.h>
#include <sys/resource.h>

#include <QDateTime>
#include <QElapsedTimer>
#include <QProcess>
#include <QSlider>

#include "tests/widgets/workbench.h"
#include "widgets/lab/board.h"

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

void measure(const QStringList& arguments) {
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
  QWidget* scene = bench.find<ScenePanel>()->view();
  scene->setFixedSize(1280, 720);
  clock.start();
  constexpr int kFrames = 60;
  for (int frame = 0; frame < kFrames; ++frame) scene->grab();
  fmt::print("{:<44} {:>6} ms\n", "One frame of the scene at 1280 by 720",
             clock.elapsed() / kFrames);
  measureLab(bench);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:<44} {:>6} MB\n", "Peak memory of the window", usage.ru_maxrss / 1024);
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
