#include <QDirIterator>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "core/learn/ppo.h"
#include "core/project/comments.h"
#include "core/project/piece_file.h"
#include "core/project/policy_file.h"
#include "core/project/project_file.h"
#include "core/project/reference.h"
#include "core/project/run_folder.h"

#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

// Lines 1 to 4. What a test adds starts on line 5.
constexpr const char* kHead = "[task]\nname = \"cartpole\"\n[[agent]]\nname = \"A\"\n";

Project quickStart(const std::vector<std::string>& overrides = {}) {
  return loadProject(sourcePath("projects/quick-start.toml"), overrides);
}

/// Which of the quick start's pieces an edit leaves valid, for PPO and then PPO-DR: T for the
/// training, and a letter for each of the sweeps system, noise and system-bullet.
std::string survivors(const std::string& edit) {
  const Results before(quickStart());
  const Results after(quickStart({edit}));
  std::string kept;
  for (const int setup : {0, 1}) {
    for (int sweep = Piece::kTraining; sweep < 3; ++sweep) {
      kept += before.keyOf({setup, 0, sweep}) == after.keyOf({setup, 0, sweep}) ? "Tsnb"[sweep + 1]
                                                                                : '-';
    }
  }
  return kept;
}

}  // namespace

class ProjectTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void errorsNameTheKeyAndTheLine_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QStringList>("expected");
    const auto row = [](const char* name, const QString& added, const QStringList& expected) {
      QTest::newRow(name) << kHead + added << expected;
    };
    row("misspelt key", "robustnes = \"robust\"",
        {"line 5", "agent.robustnes", "Did you mean \"robustness\""});
    row("misspelt choice", "robustness = \"robsut\"", {"line 5", "Did you mean \"robust\""});
    row("misspelt parameter", "\nuncertainty.pole_mas = { spread = 0.1 }",
        {"line 6", "Did you mean \"pole_mass\""});
    row("zero mass", "uncertainty.pole_mass = { spread = 1 }",
        {"line 5", "uncertainty.pole_mass.spread"});
    row("sigma of a uniform", "uncertainty.pole_mass = { sigma = 1 }",
        {"line 5", "uniform distribution has no such"});
    row("one end", "uncertainty.pole_mass = { low = 1 }", {"line 5", "high"});
    row("spread and ends", "uncertainty.mass = { low = 1, high = 2, spread = 0.1 }",
        {"line 5", "either"});
    row("negative", "ppo = { gamma = -1 }", {"line 5", "ppo.gamma"});
    row("nan", "ppo = { gamma = nan }", {"line 5", "ppo.gamma"});
    row("fraction", "models = 2.5", {"line 5", "whole number"});
    row("quoted number", "models = \"4\"", {"line 5", "must be a number"});
    row("same name", "[[agent]]\nname = \"A\"", {"line 6", "two agents are named \"A\""});
    row("no name", "[[agent]]", {"line 5", "agent.name"});
    row("huge sweep", "[[sweep]]\nepisodes = 1_000_000_000_000_000", {"line 6", "sweep.episodes"});
    row("huge job",
        "ppo = { iterations = 1e6, steps = 2e6 }\n[[agent]]\nname = \"B\"\nppo.iterations = 1e6",
        {"line 8", "limit"});
    row("negative mass", "[[sweep]]\nx = { over = \"pole_mass\", values = [1, -1] }",
        {"line 6", "sweep.x.values"});
    row("same axes", "[[sweep]]\nx.over = \"mass\"\ny.over = \"pole_mass\"",
        {"line 7", "same thing"});
    row("factors of zero", "[[sweep]]\nx = { over = \"action_noise\", factors = [1] }",
        {"line 6", "give values"});
    row("misspelt noise", "[[sweep]]\nx.over = \"action_nose\"",
        {"line 6", "Did you mean \"action_noise\""});
    row("missing sweep", "[[sweep]]\n[[transfer]]\nsource = \"system\"\ntarget = \"sytem\"",
        {"line 8", "transfer.target"});
    row("single brackets", "[sweep]", {"line 5", "[[sweep]]"});
    row("missing policy", "[[agent]]\nname = \"B\"\npolicy = \"none.policy\"",
        {"line 7", "none.policy"});
    row("vary an unknown key", "[[vary]]\nover = \"agent.ppo.gama\"\nvalues = [0.9]",
        {"line 7", "Did you mean \"gamma\""});
    row("vary past a range",
        "uncertainty.mass = {}\n[[vary]]\nover = \"agent.uncertainty.*.spread\"\nvalues = [0.5, 1]",
        {"line 8", "with spread 1"});
    row("vary the seeds", "[[vary]]\nover = \"seeds\"\nvalues = [1, 2]", {"line 6", "cannot vary"});
    row("vary nothing", "[[vary]]\nover = \"agent.models\"\nvalues = []",
        {"line 7", "at least one"});
    row("DDPG on discrete actions", "learner = \"ddpg\"",
        {"line 5", "needs continuous", "are: ppo, dqn"});
    row("weights without models",
        "robustness = \"soft-robust\"\nweights = [1, 2]\nuncertainty.mass.values = [1, 2, 3]",
        {"line 6", "2 weights", "3 models", "dirichlet"});
    row("zero weights", "robustness = \"cvar\"\nweights = [0]", {"line 6", "all be 0"});
    row("huge buffer", "learner = \"dqn\"\ndqn = { buffer = 1e9, iterations = 1e6 }",
        {"line 6", "dqn.buffer", "4096 MB", "at most"});
    QTest::newRow("DQN on continuous actions")
        << "[task]\nname = \"hopper\"\n[[agent]]\nname = \"A\"\nlearner = \"dqn\""
        << QStringList{"line 5", "needs discrete", "are: ppo, ddpg, mpo"};
    row("not TOML", "<html>", {"line 5", "not valid TOML"});
    QTest::newRow("no task") << "seeds = 2" << QStringList{"task: is missing"};
    QTest::newRow("unknown task") << "[task]\nname = \"cartpol\""
                                  << QStringList{"line 2", "Did you mean \"cartpole\""};
    QTest::newRow("newer") << "format = 2" << QStringList{"line 1", "newer Ballast"};
    QTest::newRow("discrete hopper") << "[task]\nname = \"hopper\"\nactions = \"discrete\""
                                     << QStringList{"line 3", "one motor"};
  }
  void errorsNameTheKeyAndTheLine() {
    QFETCH(QString, text);
    QFETCH(QStringList, expected);
    const std::string message = refusalOf([&] { parseProject(text.toStdString(), {"p.toml"}); });
    VERIFY_CONTAINS(message, "p.toml");
    for (const QString& part : expected) VERIFY_CONTAINS(message, part.toStdString());
  }

  void aFileFromWindowsReadsTheSame() {
    QString text = QString::fromStdString(contentOf(sourcePath("projects/quick-start.toml")));
    text.replace("\n", "\r\n\r\n")
        .replace("\"uniform\"", "\"Uniform\"")
        .replace("\"cartpole\"", "\"CartPole\"");
    QVERIFY(parseProject("\xEF\xBB\xBF" + text.toStdString()) == quickStart());
  }

  void everyShippedProjectSurvivesSaving() {
    const QTemporaryDir folder;
    const std::filesystem::path copy = folder.filePath("dossier é.toml").toStdString();
    int count = 0;
    for (QDirIterator file(sourcePath("projects").c_str(), {"*.toml"}, QDir::Files,
                           QDirIterator::Subdirectories);
         file.hasNext();) {
      if (file.next().contains("/mechanisms/")) continue;
      Project project = loadProject(file.filePath().toStdString());
      project.title = "\"Quoted\" \\ and\ttabbed\nover lines, ünïcödé";
      saveProject(project, copy, file.filePath().toStdString());
      for (const std::string& line : split(contentOf(file.filePath().toStdString()), '\n')) {
        if (line.starts_with("# ")) VERIFY_CONTAINS(contentOf(copy), line);
      }
      QVERIFY2(loadProject(copy) == project, qPrintable(file.fileName()));
      QCOMPARE(resolvedText(parseProject(resolvedText(project))), resolvedText(project));
      // A comment above and beside every statement finds its place again.
      const std::string plain = projectText(project, copy.parent_path());
      const std::string commented =
          QString::fromStdString(plain)
              .replace(QRegularExpression(R"(^(\[.*|[\w.]+ = (?!\x22{3}).*)$)",
                                          QRegularExpression::MultilineOption),
                       "# above\n\\1  # beside")
              .toStdString();
      QVERIFY(commented.size() > plain.size());
      QCOMPARE(withCommentsOf(commented, plain), commented);
      ++count;
    }
    QVERIFY(count >= 21);
  }

  void savingKeepsEachCommentWithItsKey() {
    const std::string old =
        "# Homework 3\ntitle = \"No. #1, \\\" # still the title\"  # as on the sheet"
        R"(
[task] # of the thesis
name = 'cartpole'
# Not needed any more
[[agent]]
name = "Gone"
# The baseline
[[agent]]
name = "B"
# Wide on purpose
uncertainty.mass = { spread = 0.5 }
robustness = "nominal" # the default
[[sweep]]
x = { over = "mass", values = [
  1, # nominal
  2] }
# The end)";
    Project project = parseProject(old);
    project.agents.erase(project.agents.begin());
    const std::string saved = withCommentsOf(old, projectText(project, "."));
    QVERIFY(parseProject(saved) == project);
    for (const char* part :
         {"# Homework 3\nformat", "title\"  # as on the sheet\n", "[task]  # of the thesis\n",
          "# The baseline\n# the default\n[[agent]]\nname = \"B\"",
          "# Wide on purpose\nuncertainty.mass",
          "# nominal\nx = ", "\n# Not needed any more\n# The end\n"})
      VERIFY_CONTAINS(saved, part);
    QCOMPARE(std::ranges::count(saved, '#'), std::ranges::count(old, '#'));
    QCOMPARE(withCommentsOf(saved, projectText(project, ".")), saved);
  }

  void overridesReachEveryLevel() {
    const Project project =
        quickStart({"seeds=2", "task.engine=bullet", "task.gap.motor_lag=0.5", "agent.ppo.passes=3",
                    "agent.PPO-DR.uncertainty.*.spread=0.4", "sweep.noise.x.values=[0, 1]"});
    QVERIFY(project.seeds == 2 && project.task.engine == Engine::Bullet &&
            project.task.gap.motorLag == 0.5);
    QVERIFY(project.agents[0].learner.ppo.passes == 3 && project.agents[2].learner.ppo.passes == 3);
    QCOMPARE(project.agents[1].robustness.uncertainty.at("pole_mass").spread, 0.4);
    QCOMPARE(project.agents[2].robustness.uncertainty.at("pole_mass").spread, 0.2);
    QCOMPARE(project.sweeps[1].x.points, (std::vector{0.0, 1.0}));
    VERIFY_CONTAINS(refusalOf([] { quickStart({"seedds=2"}); }), "Did you mean \"seeds\"");
    VERIFY_CONTAINS(refusalOf([] { quickStart({"agent.PPO-D.models=2"}); }), "Did you mean");
    VERIFY_CONTAINS(refusalOf([] { quickStart({"seeds"}); }), "key=value");
  }

  void anEditOutdatesExactlyWhatDependsOnIt() {
    QCOMPARE(survivors("title=Other"), "TsnbTsnb");
    QCOMPARE(survivors("agent.PPO.name=Renamed"), "TsnbTsnb");
    QCOMPARE(survivors("agent.uncertainty.pole_mass.spread=0.3"), "Tsnb----");
    QCOMPARE(survivors("sweep.noise.episodes=5"), "Ts-bTs-b");
    QCOMPARE(survivors("task.gap.motor_lag=0.3"), "Tsn-Tsn-");
    for (const char* edit :
         {"seed=2", "task.push_force=1", "task.action_noise=0.1", "task.parameters.gravity=3",
          "task.preset=gymnasium", "task.engine=bullet", "task.substeps=2", "agent.ppo.clip=0.1"}) {
      QCOMPARE(survivors(edit), "--------");
    }
  }

  void aStudyTrainsEachAgentOnlyWhereAValueMatters() {
    const Project project = parseProject(std::string(kHead) + R"(
      [[agent]]
      name = "DR"
      robustness = "randomized"
      uncertainty.mass = { spread = 0.3 }
      [[sweep]]
      [[vary]]
      over = "task.name"
      name = "task"
      values = ["cartpole", "hopper"]
      [[vary]]
      over = "agent.uncertainty.*.spread"
      values = [0.1, 0.2])");
    const std::vector<Setup> setups = setupsOf(project);
    std::vector<std::string> names;
    names.reserve(setups.size());
    for (const Setup& setup : setups) names.push_back(setup.agent.name);
    QCOMPARE(names,
             (std::vector<std::string>{"A (cartpole)", "A (hopper)", "DR (cartpole, spread 0.1)",
                                       "DR (cartpole, spread 0.2)", "DR (hopper, spread 0.1)",
                                       "DR (hopper, spread 0.2)", "Random", "Random"}));
    const Setup& last = setups[5];
    QCOMPARE(last.agent.robustness.uncertainty.at("mass").spread, 0.2);
    QVERIFY(last.group == 1 && last.groupName == "hopper" && setups[last.baseline].group == 1);
    // Each task brings its own defaults.
    QCOMPARE(last.agent.learner.ppo, PpoSettings::forTask(*last.task));
    QVERIFY(!last.task->actionSpace().discrete && last.sweeps[0].x.over == "all_masses");

    // A run's record keeps the values of its day, whatever the defaults are now.
    QString record = QString::fromStdString(resolvedText(project));
    QCOMPARE(setupsOf(parseProject(record.toStdString()))[5].sweepKeys, last.sweepKeys);
    QCOMPARE(setupsOf(parseProject(record.replace("passes = 8", "passes = 7").toStdString()))[5]
                 .agent.learner.ppo.passes,
             7);
  }

  void aProjectMovesToAnotherTask() {
    const Project moved =
        withTask(quickStart({"agent.PPO.ppo.iterations=60"}), defaultTaskSettings("hopper"));
    validate(moved);
    QCOMPARE(moved.agents[0].learner.ppo.iterations, 60);
    QCOMPARE(moved.agents[1].learner.ppo, PpoSettings::forTask(Task(moved.task)));
    QVERIFY(moved.agents[1].robustness.uncertainty.contains("all_lengths"));
    QVERIFY(moved.sweeps[0].x.over == "all_masses" && moved.sweeps[1].x.isNoise());
  }

  void aReloadedPolicyActsIdenticallyAndDamageIsNoticed() {
    const Task task(defaultTaskSettings("hopper"));
    const Training training =
        trainPpo(task, {.iterations = 2, .steps = 480, .hidden = {19, 33}}, {}, {});
    const std::string bytes = encodePiece(training);
    const Training reloaded = std::get<Training>(decodePiece(bytes, ""));
    const Sweep sweep = {.episodes = 5, .x = {"observation_noise", {0, 0.1}}};
    QCOMPARE(runSweep(task, reloaded.policy, sweep, {}),
             runSweep(task, training.policy, sweep, {}));
    QCOMPARE(encodePiece(reloaded), bytes);
    for (size_t size = 0; size < bytes.size(); size += 97) {
      QVERIFY_THROWS_EXCEPTION(DamagedFile, decodePiece(bytes.substr(0, size), ""));
    }
    VERIFY_CONTAINS(refusalOf([&] {
                      PieceContent content = reloaded;
                      fitToTask(content, Task(defaultTaskSettings("cartpole")));
                    }),
                    "11 observations");
  }

  void whatEachReleaseStoredOpensWhole() {
    for (const std::string release : {"0.1.0", "0.2.0"}) {
      const auto folder = sourcePath("tests/data/stored/" + release);
      const Results results = openRunFolder(folder);
      QVERIFY(results.missing().empty());
      QCOMPARE(results.project().agents.at(0).learner.ppo.hidden, std::vector{16});
      QCOMPARE(results.training(0, 0)->curve.size(), 3);
      const Scores again = runSweep(*results.setups()[0].task, *results.policy(0, 0),
                                    results.project().sweeps[0], {});
      const QStringList rows = QString::fromStdString(contentOf(folder / "cells.csv")).split('\n');
      for (int cell = 0; cell < 3; ++cell) {
        const double written = rows[cell + 1].split(',')[6].toDouble();
        QCOMPARE(results.scores(0, 0, 0)->at(cell).mean, written);
        VERIFY_NEAR(again[cell].mean, written, 1);
      }
    }
  }

  void anOlderVersionsResultsDoNotPassForOurs() {
    const QTemporaryDir scratch;
    const std::filesystem::path exported = scratch.filePath("exported").toStdString();
    const auto folder = sourcePath("tests/data/stored/0.1.0");
    const Results old =
        openRunFolder(folder, {PieceStore::Kind::Cache, scratch.path().toStdString()});
    QVERIFY(old.missing().empty());
    Results ours(loadProject(folder / "run.toml"));
    ours.adopt(old);
    QCOMPARE(ours.missing().size(), ours.pieces().size());

    exportRunFolder(old, exported);
    exportRunFolder(old, exported);  // the folder knows its own run, whatever its keys
    VERIFY_CONTAINS(contentOf(exported / "run.toml"),
                    std::string("Exported by Ballast ") + version());
    QCOMPARE(openRunFolder(exported).project().writtenBy, "0.1.0");
  }

  void aRunRemovesOnlyOldDraftsOfItsOwn() {
    namespace fs = std::filesystem;
    const QTemporaryDir scratch;
    const fs::path folder = scratch.path().toStdString();
    const Results run = openRunFolder(sourcePath("tests/data/stored/0.2.0"));
    exportRunFolder(run, folder);
    const fs::path abandoned = folder / "sweeps/.0123456789abcdef.part";
    const fs::path beingWritten = folder / "sweeps/.fedcba9876543210.part";
    const fs::path usersOwn = folder / ".my-lecture-notes.part";
    for (const fs::path& file : {abandoned, beingWritten, usersOwn}) writeFile(file, "");
    for (const fs::path& file : {abandoned, usersOwn})
      fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(2));
    claimRunFolder(folder, run.project());
    QVERIFY(!fs::exists(abandoned) && fs::exists(beingWritten) && fs::exists(usersOwn));
  }

  void aDeeplyNestedFileIsRefused() {
    const std::string nested = "\xa1\x61k" + std::string(1'000'000, '\x81');
    QVERIFY_THROWS_EXCEPTION(DamagedFile, decodePiece(nested, ""));
  }

  void aNewerPolicyIsRefusedByName() {
    std::string bytes = encodePiece(Failure{"any"});
    bytes[bytes.find("format") + 6] = kPieceFormat + 1;
    VERIFY_CONTAINS(refusalOf([&] { decodePiece(bytes, "a.policy"); }), "a.policy has format 3");
  }

  void theSettingsPageIsCurrent() {
    QVERIFY2(contentOf(sourcePath("docs/settings.md")) == settingsReference(),
             "run: build/bin/ballast-cli settings > docs/settings.md");
  }
};

QTEST_APPLESS_MAIN(ProjectTest)
#include "project_test.moc"
