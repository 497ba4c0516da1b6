// ballast-cli as a user runs it.
#include <sys/resource.h>

#include <QElapsedTimer>
#include <QProcess>
#include <QTemporaryDir>

#include "core/base/version.h"
#include "core/project/run_folder.h"
#include "tests/app/programs.h"

using namespace ballast;
using namespace ballast::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* kProject = R"(seeds = 3
[task]
name = "cartpole"
[[agent]]
name = "=1+1"
ppo = { iterations = 4, steps = 2400 }
[[agent]]
name = "../x"
robustness = "robust"
ppo = { iterations = 4, steps = 2400 }
uncertainty.pole_mass = { kind = "gaussian", sigma = 0.3 }
[[sweep]]
name = "system"
episodes = 10
x = { over = "pole_mass", values = [0.1, 5] }
y = { over = "pole_half_length", factors = [2, 0.5, 1] }
[[sweep]]
name = "bullet"
engine = "bullet"
episodes = 10
x = { over = "action_noise", values = [0, 0.5] }
[[transfer]]
source = "system"
target = "bullet"
learn = 2
)";

constexpr const char* kReplayProject = R"(seeds = 2
[task]
name = "cartpole"
[[agent]]
name = "A"
robustness = "soft-robust"
weighting = "dirichlet"
models = 3
uncertainty.length = {}
dqn = { iterations = 8, updates = 300 }
ddpg = { iterations = 8, updates = 100 }
mpo = { iterations = 8, updates = 50 }
[[sweep]]
episodes = 5
[[transfer]]
source = "system"
target = "system"
learn = 1
[[vary]]
name = "learner"
values = [{ label = "dqn", agent.learner = "dqn" },
          { label = "ddpg", agent.learner = "ddpg", task.actions = "continuous" },
          { label = "mpo", agent.learner = "mpo", task.actions = "continuous" }]
)";

/// All the tables of a run folder, without the timings.
std::string tablesOf(const QString& folder) {
  std::string all;
  for (const char* name : {"cells.csv", "summary.csv", "transfer.csv", "tables/study.csv",
                           "tables/further_learning.csv"})
    all += contentOf(fs::path(folder.toStdString()) / name);
  for (const CsvRow& row : parseCsv(contentOf(folder.toStdString() + "/training.csv"))) {
    for (const char* column : {"agent", "seed", "iteration", "steps", "return"})
      all += row.at(column) + ' ';
  }
  return all;
}

}  // namespace

class CliTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString project_ = folder_.filePath("my project é.toml");
  QString reference_ = folder_.filePath("reference run");

  QStringList runInto(const QString& name, const QStringList& more = {}) const {
    return QStringList{"run", project_, "--out", folder_.filePath(name)} + more;
  }
  std::vector<CsvRow> table(const std::string& name) const {
    return parseCsv(contentOf(reference_.toStdString() + "/" + name));
  }

 private Q_SLOTS:
  void initTestCase() {
    writeFile(project_.toStdString(), kProject);
    const Finished run = cli(runInto("reference run", {"--threads", "1"}));
    QVERIFY2(run.status == 0, run.error.c_str());
    QCOMPARE(run.out, contentOf(reference_.toStdString() + "/summary.csv"));
  }

  void theTablesAgreeWithEachOther() {
    const std::vector<CsvRow> cells = table("cells.csv");
    QCOMPARE(cells.size(), 2 * 3 * (6 + 2));
    QVERIFY(cells[0].at("agent") == "'=1+1" && cells[1]("x") == 5 && cells[1]("y") == 2 &&
            cells[6].at("y").empty());
    QCOMPARE(table("training.csv").size(), 2 * 3 * 4);
    std::map<std::string, double> means;
    for (const CsvRow& cell : cells) {
      means[cell.at("agent") + cell.at("sweep")] +=
          cell("mean") / 3 / (cell.at("sweep") == "system" ? 6 : 2);
    }
    QCOMPARE(table("summary.csv").size(), 4);
    for (const CsvRow& row : table("summary.csv")) {
      VERIFY_NEAR(row("mean"), means.at(row.at("agent") + row.at("sweep")), 1e-9);
      VERIFY_NEAR(row("ci_high") - row("mean"), 4.302653 * row("sd") / std::sqrt(3), 1e-4);
    }
    for (const CsvRow& row : table("transfer.csv")) {
      VERIFY_NEAR(row("ratio"),
                  means.at(row.at("agent") + "bullet") / means.at(row.at("agent") + "system"),
                  1e-9);
      QVERIFY(row("normalized_ratio") > 0);
    }
    QCOMPARE(QDir(reference_ + "/policies").entryList(QDir::Files).size(),
             2 * 3 * 3);  // each with a race
    // A policy that has learned starts ahead of one that has not.
    for (const CsvRow& row : table("tables/further_learning.csv")) QVERIFY(row("jumpstart") > 0);
  }

  void threadsDoNotChangeTheResults() {
    QCOMPARE(cli(runInto("threads", {"--threads", "2"})).status, 0);
    QCOMPARE(tablesOf(folder_.filePath("threads")), tablesOf(reference_));
  }

  void aSecondRunDoesOnlyWhatIsMissingOrDamaged() {
    QCOMPARE(cli(runInto("again")).status, 0);
    VERIFY_CONTAINS(cli(runInto("again")).error, "Computed 0 of");
    fs::resize_file(folder_.filePath("again/policies/1-1-1-seed2.policy").toStdString(), 100);
    fs::resize_file(folder_.filePath("again/cells.csv").toStdString(), 100);
    QVERIFY(fs::remove(folder_.filePath("again/sweeps/2-x-seed3-sweep1.scores").toStdString()));
    VERIFY_CONTAINS(cli(runInto("again")).error, "Computed 2 of");
    QCOMPARE(tablesOf(folder_.filePath("again")), tablesOf(reference_));
  }

  void aRunKilledTwentyTimesEndsTheSame_data() {
    QTest::addColumn<QStringList>("arguments");
    const QString replay = folder_.filePath("replay.toml");
    writeFile(replay.toStdString(), kReplayProject);
    QTest::newRow("PPO") << QStringList{project_, "--set", "agent.ppo.iterations=30", "--set",
                                        "seeds=8"};
    QTest::newRow("DQN, DDPG and MPO") << QStringList{replay};
  }
  void aRunKilledTwentyTimesEndsTheSame() {
    // A kill at a random moment after each start, and another count of threads.
    QFETCH(QStringList, arguments);
    const QString wholeRun = folder_.filePath(QString("whole ") + QTest::currentDataTag());
    const QString killedRun = folder_.filePath(QString("killed ") + QTest::currentDataTag());
    const QStringList killedArguments =
        QStringList{"run", "--out", killedRun, "--threads", "3"} + arguments;
    QElapsedTimer clock;
    clock.start();
    QCOMPARE(cli(QStringList{"run", "--out", wholeRun} + arguments).status, 0);
    const double whole = static_cast<double>(clock.elapsed());
    Random random(1, {});
    int killed = 0;
    for (int attempt = 0; attempt < 20; ++attempt) {
      QProcess process;
      process.start(BALLAST_CLI, killedArguments);
      process.waitForFinished(static_cast<int>(random.uniform(0, whole / 8)));
      process.kill();
      killed += finish(process).status == -1 ? 1 : 0;
    }
    qInfo("%d of 20 runs were cut short", killed);
    QVERIFY(killed > 0);
    QCOMPARE(cli(killedArguments).status, 0);
    QCOMPARE(tablesOf(killedRun), tablesOf(wholeRun));
  }

  void aLossThatRunsAwayEndsOnlyThatTraining() {
    const QString runaway =
        "agent.../x.dqn={learning_rate=1,gamma=1,target_rate=1,activation=\"identity\","
        "hidden=[64,64,64,64,64,64,64,64]}";
    const QStringList wild = {"--set", "agent.../x.learner=dqn",
                              "--set", "agent.../x.robustness=nominal",
                              "--set", runaway};
    const Finished run = cli(runInto("wild", wild));
    QCOMPARE(run.status, 0);
    VERIFY_CONTAINS(run.error, "../x, seed 2 failed");
    VERIFY_CONTAINS(contentOf(folder_.filePath("wild/failures.csv").toStdString()),
                    "../x,2,\"the loss is no longer a finite");
    const std::vector<CsvRow> summary = parseCsv(run.out);
    QVERIFY(summary[0] == table("summary.csv")[0] && summary[0]("failed") == 0);
    QVERIFY(summary[2]("seeds") == 0 && summary[2]("failed") == 3 && summary[2].at("mean").empty());
    VERIFY_CONTAINS(cli(runInto("wild", wild)).error, "Computed 0 of");

    // With one seed failed and two not, the means are over those two.
    const fs::path mixed = folder_.filePath("mixed").toStdString();
    fs::copy(reference_.toStdString(), mixed, fs::copy_options::recursive);
    fs::copy(folder_.filePath("wild/policies/2-x-seed2.policy").toStdString(), mixed / "policies",
             fs::copy_options::overwrite_existing);
    fs::remove_all(mixed / "sweeps");
    const CsvRow row = parseCsv(cli(runInto("mixed")).out).at(2);
    double mean = 0;
    for (const CsvRow& cell : table("cells.csv")) {
      if (cell.at("agent") == "../x" && cell.at("sweep") == "system" && cell("seed") != 2)
        mean += cell("mean") / 12;
    }
    QVERIFY(row("seeds") == 2 && row("failed") == 1);
    VERIFY_NEAR(row("mean"), mean, 1e-9);
    QCOMPARE(parseCsv(contentOf(mixed / "tables/study.csv")).at(1)("failed"), 1.0);
  }

  void actReadsObservationsAsPeopleSaveThem() {
    const QString policy = QString::fromStdString(sourcePath("tests/data/policies/sac.zip"));
    const QString clean = QString::fromStdString(contentOf(policy.toStdString() + ".expected.csv"));
    const auto act = [&](const QString& text) {
      writeFile(folder_.filePath("seen.csv").toStdString(), text.toStdString());
      return cli({"act", "--policy", policy, folder_.filePath("seen.csv")});
    };
    const std::string out = act(clean).out;
    const std::vector<CsvRow> expected = parseCsv(clean.toStdString());
    QCOMPARE(parseCsv(out).size(), expected.size());
    VERIFY_NEAR(parseCsv(out).back()("action_1"), expected.back()("action_1"), 1e-5);
    QCOMPARE(act(QChar(0xfeff) +
                 ("Run 3\r\n\r\n" +
                  clean.toUpper().replace(',', ';').replace('.', ',').replace("\n", "\r\n")))
                 .out,
             out);
    VERIFY_CONTAINS(act("obs_0,obs_1\n1,2").error, "the policy has 5 observations");
    QCOMPARE(act("obs_0,obs_1,obs_2,obs_3,obs_4\n1,2,x,4,5").status, 2);

    const QString program = QString::fromStdString(sourcePath("tests/data/policies/program.pt"));
    QCOMPARE(cli({"act", "--policy", program, program + ".expected.csv"}).status, 2);
    QCOMPARE(
        cli({"act", "--policy", program, program + ".expected.csv", "--trust-torchscript"}).status,
        0);
  }

  void shardsAndRivalsShareAFolder_data() {
    QTest::addColumn<QStringList>("shards");
    QTest::newRow("from 1") << QStringList{"1/3", "2/3", "3/3"};
    QTest::newRow("from 0") << QStringList{"0/3", "1/3", "2/3"};
    QTest::newRow("each doing everything") << QStringList{"1/1", "1/1", "1/1"};
  }
  void shardsAndRivalsShareAFolder() {
    QFETCH(QStringList, shards);
    const QString name = QTest::currentDataTag();
    std::array<QProcess, 3> processes;
    for (int i = 0; i < 3; ++i)
      processes[i].start(BALLAST_CLI, runInto(name, {"--shard", shards[i]}));
    for (QProcess& process : processes) QCOMPARE(finish(process).status, 0);
    VERIFY_CONTAINS(cli(runInto(name)).error, "Computed 0 of");
    QCOMPARE(tablesOf(folder_.filePath(name)), tablesOf(reference_));
  }

  void aFullDiskStopsTheRunAndLosesNothing() {
    QCOMPARE(cli(runInto("full", {"--shard", "1/2"})).status, 0);
    QProcess process;
    process.setChildProcessModifier([] {
      const rlimit tight = {10'000, 10'000};  // less than one policy
      setrlimit(RLIMIT_FSIZE, &tight);
    });
    process.start(BALLAST_CLI, runInto("full"));
    const Finished stopped = finish(process);
    QCOMPARE(stopped.status, 1);
    VERIFY_CONTAINS(stopped.error, "cannot write");
    VERIFY_CONTAINS(cli(runInto("full", {"--shard", "1/2"})).error, "Computed 0 of");
    QCOMPARE(cli(runInto("full")).status, 0);
    QCOMPARE(tablesOf(folder_.filePath("full")), tablesOf(reference_));
  }

  void aReportNeedsNoDisplay() {
    const auto report = [&](const QString& run, const QString& out) {
      QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
      environment.remove("DISPLAY");
      QProcess process;
      process.setProcessEnvironment(environment);
      process.start(windowProgram(), {"--report", run, "--out", folder_.filePath(out)});
      return finish(process).status;
    };
    QCOMPARE(report(reference_, "report.pdf"), 0);
    QVERIFY(contentOf(folder_.filePath("report.pdf").toStdString()).starts_with("%PDF"));
    QCOMPARE(report(reference_, "charts"), 0);
    const QDir charts(folder_.filePath("charts"));
    QVERIFY(charts.entryList({"*.png"}).size() >= 12);
    QCOMPARE(charts.entryList({"*.csv"}).size(), charts.entryList({"*.png"}).size());
    const QString scores =
        charts.filePath(charts.entryList({"*scores-cartpole-system.csv"}).value(0));
    QCOMPARE(parseCsv(contentOf(scores.toStdString()))[1].at("mean"),
             table("summary.csv")[2].at("mean"));
    QCOMPARE(report(folder_.path(), "none.pdf"), 2);
  }

  void aGermanLocaleWritesTheSameFiles() {
    if (!QFileInfo::exists("/usr/share/i18n/locales/de_DE")) QSKIP("the locales are not installed");
    QCOMPARE(QProcess::execute("localedef",
                               {"-i", "de_DE", "-f", "UTF-8", folder_.filePath("de_DE.UTF-8")}),
             0);
    const auto inLocale = [&](const QString& locale, const QStringList& command) {
      QProcess process;
      process.start("env", QStringList{"LOCPATH=" + folder_.path(), "LC_ALL=" + locale} + command);
      return finish(process);
    };
    QCOMPARE(inLocale("de_DE.UTF-8", {"printf", "%.1f", "1"}).out, "1,0");
    const QString german = folder_.filePath("Größe ändern");
    QCOMPARE(inLocale("de_DE.UTF-8", QStringList{BALLAST_CLI} + runInto("Größe ändern")).status, 0);
    QCOMPARE(tablesOf(german), tablesOf(reference_));
    for (const QString locale : {"C.UTF-8", "de_DE.UTF-8"})
      QCOMPARE(
          inLocale(locale, {windowProgram(), "--report", german, "--out", german + locale}).status,
          0);
    const QStringList files = QDir(german + "C.UTF-8").entryList({"*.csv", "*.tex"});
    QVERIFY(files.size() >= 12);
    for (const QString& file : files) {
      QCOMPARE(contentOf((german + "de_DE.UTF-8/" + file).toStdString()),
               contentOf((german + "C.UTF-8/" + file).toStdString()));
    }
  }

  void anotherVersionsFolderOpensButIsNotContinued() {
    const fs::path old = folder_.filePath("old").toStdString();
    fs::copy(folder_.filePath("reference run").toStdString(), old, fs::copy_options::recursive);
    writeFile(old / "run.toml", QString::fromStdString(contentOf(old / "run.toml"))
                                    .replace(version(), "0.0.1")
                                    .toStdString());
    const Finished resumed = cli(runInto("old"));
    QCOMPARE(resumed.status, 2);
    VERIFY_CONTAINS(resumed.error, "was run by Ballast 0.0.1");
    QVERIFY(openRunFolder(old).missing().empty());
  }

  void anotherProjectIsKeptOutOfAUsedFolder() {
    const std::string before = tablesOf(reference_);
    const Finished other = cli(runInto("reference run", {"--set", "agent.ppo.gamma=0.9"}));
    QCOMPARE(other.status, 2);
    VERIFY_CONTAINS(other.error, "different project");
    QCOMPARE(tablesOf(reference_), before);

    fs::create_directory(folder_.filePath("mine").toStdString());
    writeFile(folder_.filePath("mine/summary.csv").toStdString(), "my own notes");
    QCOMPARE(cli(runInto("mine")).status, 2);
    QCOMPARE(contentOf(folder_.filePath("mine/summary.csv").toStdString()), "my own notes");
  }

  void badInputExitsWithTwoBeforeAnyWork_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QString>("message");
    const QStringList rollout = {"rollout", "--task", "cartpole"};
    QTest::newRow("limit") << runInto("bad", {"--set", "sweep.episodes=1e15"}) << "sweep.episodes";
    QTest::newRow("shard") << runInto("bad", {"--shard", "4/3"}) << "I/N";
    QTest::newRow("option") << runInto("bad", {"--thread", "2"}) << "--thread";
    QTest::newRow("no file") << QStringList{"run", "missing.toml", "--out", folder_.filePath("bad")}
                             << "missing.toml";
    QTest::newRow("not TOML") << QStringList{"run", sourcePath("docs/screenshot.png").c_str(),
                                             "--out", folder_.filePath("bad")}
                              << "not valid TOML";
    QTest::newRow("parameter") << rollout + QStringList{"--action", "1", "--param", "pole_mas=1"}
                               << "pole_mass";
    QTest::newRow("nan") << rollout + QStringList{"--action", "1", "--param", "pole_mass=nan"}
                         << "pole_mass";
    QTest::newRow("state") << rollout + QStringList{"--action", "1", "--state", "1,2"}
                           << "4 numbers";
    QTest::newRow("action") << rollout + QStringList{"--action", "2"} << "from 0 to 1";
    QTest::newRow("no policy") << rollout + QStringList{"--policy", project_}
                               << "not a file from Ballast";
  }
  void badInputExitsWithTwoBeforeAnyWork() {
    QFETCH(QStringList, arguments);
    QFETCH(QString, message);
    const Finished run = cli(arguments);
    QCOMPARE(run.status, 2);
    VERIFY_CONTAINS(run.error, message.toStdString());
    QVERIFY(run.out.empty() && !QFileInfo::exists(folder_.filePath("bad")));
  }

  void rolloutPrintsGymnasiumsStep() {
    const CsvRow pole =
        parseCsv(contentOf(sourcePath("tests/data/dynamics/gym_cartpole.csv")))[250];
    const auto text = [&](const char* column) { return QString::fromStdString(pole.at(column)); };
    const Finished run =
        cli({"rollout", "--task", "cartpole", "--preset", "gymnasium", "--steps", "1", "--action",
             text("action"), "--param", "cart_mass=" + text("cart_mass"), "--param",
             "pole_mass=" + text("pole_mass"), "--param",
             "pole_half_length=" + text("pole_half_length"), "--state",
             QStringList{text("x"), text("x_dot"), text("theta"), text("theta_dot")}.join(',')});
    QVERIFY(
        run.out.starts_with("step,state_0,state_1,state_2,state_3,obs_0,obs_1,obs_2,obs_3,action_0,"
                            "reward,terminated\n"));
    const std::vector<CsvRow> rows = parseCsv(run.out);
    QVERIFY(rows.size() == 2 && rows[0]("reward") == 1 && rows[1].at("action_0").empty());
    VERIFY_NEAR(rows[1]("state_1"), pole("next_x_dot"), 1e-12);
    VERIFY_NEAR(rows[1]("state_3"), pole("next_theta_dot"), 1e-12);
  }

  void solvePrintsValuesAndActions() {
    // A fair coin, or 0.35 for sure. Nature can move 0.2 of the coin's probability.
    const QString file = folder_.filePath("coin.csv");
    writeFile(file.toStdString(),
              "idstatefrom,idaction,idstateto,probability,reward\n0,3,1,0.5,1\n0,3,2,0.5,0\n0,7,1,"
              "1,0.35\n");
    const auto solve = [&](const QString& options) {
      return cli(QStringList{"solve", file} + options.split(' ', Qt::SkipEmptyParts));
    };
    QCOMPARE(solve("--gamma 1 --horizon 1").out, "state,value,action\n0,0.5,3\n1,0,-1\n2,0,-1\n");
    const CsvRow robust = parseCsv(solve("--ambiguity L1 --radius 0.4 --rectangular s").out).at(0);
    VERIFY_NEAR(robust("value"), 0.35, 1e-6);
    QVERIFY(robust("action") == 7 && robust("probability_7") == 1 && robust("probability_3") == 0);
    for (const auto& [options, message] :
         {std::pair("--gamma 1", "--gamma"),
          {"--gamma nan", "--gamma"},
          {"--radius 0.1", "--ambiguity"},
          {"--ambiguity l1 --radius -1", "empty"},
          {"--ambiguity l2 --radius 1", "Did you mean"},
          {"--ambiguity kl --radius 1 --rectangular s", "--rectangular"},
          {"--tolerance 1e-15", "certified"}}) {
      const Finished refused = solve(options);
      QCOMPARE(refused.status, 2);
      VERIFY_CONTAINS(refused.error, message);
    }
  }

  void rolloutUsesGymnasiumsUnitsAndClips() {
    const std::vector<CsvRow> rows =
        parseCsv(cli({"rollout", "--task", "pendulum", "--preset", "gymnasium", "--state", "-0.0,0",
                      "--action", "-5", "--steps", "1"})
                     .out);
    QCOMPARE(rows[0]("action_0"), -2.0);
    VERIFY_NEAR(rows[1]("state_1"), 3 * -2 * 0.05, 1e-12);
  }

  void aSavedPolicyRollsOutAndJoinsAnotherProject() {
    const QString policy = reference_ + "/policies/1-1-1-seed1.policy";
    QVERIFY(
        parseCsv(
            cli({"rollout", "--task", "cartpole", "--engine", "bullet", "--policy", policy}).out)
            .size() > 50);
    QString text = kProject;
    text.replace("ppo = { iterations = 4, steps = 2400 }\n[[agent]]",
                 "policy = 'reference run\\policies\\1-1-1-seed1.policy'\n[[agent]]");
    writeFile(folder_.filePath("import.toml").toStdString(), text.toStdString());
    QCOMPARE(cli({"run", folder_.filePath("import.toml"), "--out", folder_.filePath("import"),
                  "--set", "seeds=1"})
                 .status,
             0);
    const std::vector<CsvRow> cells =
        parseCsv(contentOf(folder_.filePath("import/cells.csv").toStdString()));
    for (int i = 0; i < 8; ++i) QCOMPARE(cells[i], table("cells.csv")[i]);
  }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
