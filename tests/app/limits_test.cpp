// Each limit that the manual states is passed, under a cap on memory and on processor time. Doing
// the work, or laying it out in full, would break a cap.
#include <sys/resource.h>

#include <QTemporaryDir>

#include "core/exchange/onnx.h"
#include "tests/app/programs.h"

using namespace ballast;
using namespace ballast::test;

namespace {

constexpr const char* kHead = "[task]\nname = \"cartpole\"\n[[agent]]\nname = \"A\"\n";

void setCaps() {
#ifndef BALLAST_SANITIZED  // a sanitizer reserves terabytes, and slows everything
  const rlimit memory = {1000 * kMegabyte, 1000 * kMegabyte};
  setrlimit(RLIMIT_AS, &memory);
  const rlimit seconds = {5, 5};
  setrlimit(RLIMIT_CPU, &seconds);
#endif
}

/// `pattern` for each of 1 to `count`, with that number for its %1.
QString repeated(const QString& pattern, int count) {
  QString text;
  for (int i = 1; i <= count; ++i) text += pattern.arg(i);
  return text;
}

QString agents(int count) { return repeated("[[agent]]\nname = \"%1\"\n", count); }
QString sweeps(int count) { return repeated("[[sweep]]\nname = \"%1\"\n", count); }
QString variants(int count) {
  return "[[vary]]\nover = \"task.parameters.cart_mass\"\nvalues = [" + repeated("%1,", count) +
         "]\n";
}
QString grid(int columns, int rows) {
  return "[[sweep]]\nx = { over = \"mass\", values = [" + repeated("%1,", columns) +
         "] }\ny = { over = \"length\", values = [" + repeated("%1,", rows) + "] }\n";
}

}  // namespace

class LimitsTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  QString written(const QString& name, const std::string& bytes, uintmax_t size = 0) const {
    const std::filesystem::path file = folder_.filePath(name).toStdString();
    writeFile(file, bytes, Durability::SurvivesCrash);
    if (size > 0) std::filesystem::resize_file(file, size);  // a hole, which takes no disk
    return folder_.filePath(name);
  }

  void verifyRefused(const QStringList& arguments, const QString& message) const {
    QProcess process;
    process.setChildProcessModifier(setCaps);
    process.start(BALLAST_CLI, arguments);
    const Finished run = finish(process);
    VERIFY_CONTAINS(run.error, message.toStdString());
    QCOMPARE(run.status, 2);
    QVERIFY(run.out.empty() && !QFileInfo::exists(folder_.filePath("out")));
  }

 private Q_SLOTS:
  void aProject_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* name, int seeds, const QString& added, const QString& message) {
      QTest::newRow(name) << QString("seeds = %1\n").arg(seeds) + kHead + added << message;
    };
    row("seeds", 10'001, "", "1 to 10000");
    row("trainings", 10'000, agents(10), "100000 trainings");
    row("steps", 6, "ppo = { iterations = 1e6, steps = 2e6 }", "1e+13 training steps");
    row("iterations", 51, "ppo.iterations = 1e6", "5e+07 iterations");
    row("updates", 2, "learner = \"dqn\"\ndqn = { iterations = 1e6, updates = 1e5, buffer = 1e4 }",
        "1e+11 updates");
    row("episodes", 1001, "[[sweep]]\nepisodes = 1e6", "1e+11 episodes");
    row("cells", 51, grid(1000, 1000), "5e+07 cells");
    row("points", 1, grid(1001, 1), "1000 numbers");
    row("agents", 1, agents(20'000), "at most 1000");
    row("sweeps", 1, sweeps(20'000), "at most 1000");
    row("variants", 1, variants(2001), "2000 combinations");
    row("a study's trainings", 1, agents(999) + variants(2000), "100000 trainings");
    row("a study's seeds", 51, variants(2000), "100000 trainings");
    row("a study's sweeps", 1, sweeps(1000) + variants(2000), "1000000 sweeps");
    row("buffer", 1, "learner = \"dqn\"\ndqn = { buffer = 1e9, iterations = 1e6 }", "4096 MB");
    row("models", 1, "robustness = \"robust\"\nmodels = 1e9", "agent.models");
    row("width", 1, "ppo.hidden = [1e6]", "ppo.hidden");
    row("depth", 1, "ppo.hidden = [" + repeated("%1,", 9) + "]", "ppo.hidden");
    row("grid world", 1, "[lab.grid]\nrows = \"S" + QString(60, '.') + "\"", "60");
  }
  void aProject() {
    QFETCH(QString, text);
    QFETCH(QString, message);
    verifyRefused(
        {"run", written("project.toml", text.toStdString()), "--out", folder_.filePath("out")},
        message);
  }

  void aFilesSize() {
    const uintmax_t huge = 20'000 * uintmax_t{kMegabyte};
    verifyRefused({"run", written("huge.toml", "", huge), "--out", folder_.filePath("out")},
                  "16 MB");
    verifyRefused({"rollout", "--action", "0", "--task", folder_.filePath("huge.toml")}, "1 MB");
    verifyRefused({"solve", written("huge.csv", "", huge)}, "10 GB");
    for (const QString extension : {"zip", "onnx", "pt", "policy"}) {
      verifyRefused(
          {"rollout", "--task", "cartpole", "--policy", written("huge." + extension, "", huge)},
          "larger than the limit");
    }
  }

  void aMechanismsLinks() {
    const QString links = repeated("[[link]]\nname = \"l%1\"\nmass = 1\nlength = 1\n", 10'000);
    verifyRefused({"rollout", "--action", "0", "--task",
                   written("long.toml", "goal = \"reach\"\n" + links.toStdString())},
                  "at most 20 links");
  }

  void anMdpsStates() {
    verifyRefused(
        {"solve", written("far.csv",
                          "idstatefrom,idaction,idstateto,probability,reward\n0,0,2000000000,1,0")},
        "9999999");
  }

  void aPolicysShape() {
    const Task task(defaultTaskSettings("cartpole"));
    const auto refuses = [&](std::vector<int> hidden, const QString& message) {
      hidden.insert(hidden.begin(), 4);
      hidden.push_back(2);
      const QString file = written("large.onnx", onnxOf(MlpPolicy::forTask(task, Mlp(hidden))));
      verifyRefused({"rollout", "--task", "cartpole", "--policy", file}, message);
    };
    refuses({4097}, "from 1 to 4096");
    refuses(std::vector(64, 4), "at most 64 layers");
    refuses({4096, 4096, 1000}, "20000000 numbers");
  }

  void anArchivesContent() {
    std::string bytes = contentOf(sourcePath("tests/data/policies/sac.zip"));
    bytes[bytes.find("PK\1\2") + 27] = 0x7f;  // the first entry's size, in the archive's directory
    verifyRefused({"rollout", "--task", "cartpole", "--policy", written("deep.zip", bytes)},
                  "the limit is 256 MB");
  }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "limits_test.moc"
