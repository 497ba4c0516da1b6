// Other people's policies. tests/data/policies/README.md says where the expected actions come from.
#include <QTemporaryDir>

#include "core/exchange/pickle.h"
#include "core/jobs/job.h"
#include "core/project/harden.h"
#include "core/project/piece_file.h"
#include "core/project/policy_file.h"
#include "core/project/project_file.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;
namespace fs = std::filesystem;

namespace {

fs::path sample(const std::string& name) { return sourcePath("tests/data/policies/" + name); }
fs::path published(const std::string& name) { return sourcePath("../shared/policies/" + name); }

Rows<float> columnsOf(const fs::path& file, const std::string& prefix) {
  const std::vector<CsvRow> rows = parseCsv(contentOf(file));
  const auto width = std::ranges::count_if(
      rows[0], [&](const auto& entry) { return entry.first.starts_with(prefix); });
  Rows<float> numbers(static_cast<int>(rows.size()), static_cast<int>(width));
  for (int row = 0; row < numbers.count(); ++row) {
    for (int i = 0; i < width; ++i)
      numbers[row][i] = static_cast<float>(rows[row](prefix + std::to_string(i)));
  }
  return numbers;
}

Rows<float> actionsOf(const fs::path& policy, const Rows<float>& observations) {
  Rows<float> actions;
  std::get<Training>(loadPolicy(policy)).policy.actInUnits(observations, actions);
  return actions;
}

double distance(const Rows<float>& a, const Rows<float>& b) {
  double largest = a.all().size() == b.all().size() ? 0 : 1;
  for (size_t i = 0; i < a.all().size() && largest < 1; ++i) {
    const double error = std::abs(a.all()[i] - b.all()[i]);
    largest = std::isnan(error) ? 1 : std::max(largest, error);
  }
  return largest;
}

std::string refusalToLoad(const fs::path& file) {
  return refusalOf([&] { loadPolicy(file); });
}

}  // namespace

class ExchangeTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  fs::path written(const std::string& name, const std::string& bytes) const {
    fs::path file = fs::path(folder_.path().toStdString()) / name;
    fs::create_directories(file.parent_path());
    writeFile(file, bytes, Durability::SurvivesCrash);
    return file;
  }

 private Q_SLOTS:
  void actionsMatchTheSourceLibrary_data() {
    QTest::addColumn<QString>("expected");
    QTest::addColumn<QString>("policy");
    for (const auto& [folder, extension] : {std::pair(sample(""), ""), {published(""), ".zip"}}) {
      for (const QFileInfo& file : QDir(folder.c_str()).entryInfoList({"*.expected.csv"})) {
        if (file.fileName().startsWith("program")) continue;
        QTest::newRow(qPrintable(file.fileName()))
            << file.filePath() << file.filePath().replace(".expected.csv", extension);
      }
    }
  }
  void actionsMatchTheSourceLibrary() {
    QFETCH(QString, expected);
    QFETCH(QString, policy);
    const Rows<float> observations = columnsOf(expected.toStdString(), "obs_");
    const Rows<float> actions = actionsOf(policy.toStdString(), observations);
    VERIFY_NEAR(distance(actions, columnsOf(expected.toStdString(), "action_")), 0, 1e-5);

    const Training training = std::get<Training>(loadPolicy(policy.toStdString()));
    for (const char* name : {"again.policy", "again.onnx"}) {
      const fs::path file = written(name, "");
      exportPolicy(training, file);
      VERIFY_NEAR(distance(actionsOf(file, observations), actions), 0, 1e-5);
    }
  }

  void exportedTorchScriptRunsInLibTorch() {
    for (const std::string name :
         {"sac-sde.zip", "a2c-normalized.zip", "ppo-odd.zip", "dqn-leaky.zip"}) {
      const fs::path file = written("exported.pt", "");
      exportPolicy(std::get<Training>(loadPolicy(sample(name))), file);
      const Rows<float> observations = columnsOf(sample(name + ".expected.csv"), "obs_");
      const TorchProgram program(contentOf(file), "");
      TorchProgram::trust(program.fingerprint());
      Rows<float> actions;
      program.run(observations, actions);
      VERIFY_NEAR(distance(actions, columnsOf(sample(name + ".expected.csv"), "action_")), 0, 1e-5);
      VERIFY_NEAR(distance(actionsOf(file, observations), actions), 0, 1e-5);
    }
  }

  void aProgramRunsOnlyOnceItIsTrusted() {
    // It has been through a run folder's file, which must not carry any agreement.
    const PieceContent stored = decodePiece(encodePiece(loadPolicy(sample("program.pt"))), "");
    const auto& program = std::get<TorchProgram>(stored);
    const Rows<float> observations = columnsOf(sample("program.pt.expected.csv"), "obs_");
    Rows<float> actions;
    VERIFY_CONTAINS(refusalOf([&] { program.run(observations, actions); }), "--trust-torchscript");
    TorchProgram::trust(program.fingerprint());
    program.run(observations, actions);
    VERIFY_NEAR(distance(actions, columnsOf(sample("program.pt.expected.csv"), "action_")), 0,
                1e-5);
    VERIFY_CONTAINS(refusalOf([&] { program.run(Rows<float>(1, 7), actions); }),
                    "shapes cannot be multiplied");
  }

  void unboundedOutputsTakeTheTasksMeaning() {
    const Task pendulum(defaultTaskSettings("pendulum", Preset::Gymnasium));
    const Rows<float> observations = columnsOf(sample("ppo-gelu.zip.expected.csv"), "obs_");
    Rows<float> actions;
    std::get<Training>(loadPolicyFor(sample("ppo-gelu.onnx"), pendulum).content)
        .policy.actInUnits(observations, actions);
    VERIFY_NEAR(distance(actions, columnsOf(sample("ppo-gelu.zip.expected.csv"), "action_")), 0,
                1e-5);
  }

  void refusalsNameTheCause_data() {
    QTest::addColumn<QString>("cause");
    QTest::newRow("image.zip") << "image policy";
    QTest::newRow("multi-discrete.zip") << "MultiDiscrete";
    QTest::newRow("mish.zip") << "activation Mish";
    QTest::newRow("elu-alpha.zip") << "default settings";
    QTest::newRow("batch-norm.zip") << "latent_pi.2 is no linear layer";
    QTest::newRow("sine.onnx") << "operator Sin";
    QTest::newRow("recurrent.onnx") << "recurrent";
    QTest::newRow("weights.pt") << "torch.jit.trace";
  }
  void refusalsNameTheCause() {
    QFETCH(QString, cause);
    VERIFY_CONTAINS(refusalToLoad(sample(std::string("refused/") + QTest::currentDataTag())),
                    cause.toStdString());
  }

  void theWrongShapeNamesTheTaskThatFits() {
    const std::string message = refusalOf(
        [] { loadPolicyFor(sample("dqn-leaky.zip"), Task(defaultTaskSettings("cartpole"))); });
    VERIFY_CONTAINS(message, "6 observations and 3 discrete actions");
    VERIFY_CONTAINS(message, "Acrobot with discrete actions");
  }

  void aFileThatIsCutShortIsRefused() {
    for (const std::string name : {"sac.zip", "sac.onnx", "sac.pt"}) {
      const std::string all = contentOf(sample(name));
      for (size_t size = 0; size + 30 < all.size(); size += 97) {
        QVERIFY(refusalToLoad(written(name, all.substr(0, size))) != "no error");
      }
      VERIFY_CONTAINS(refusalToLoad(written(name, all.substr(0, all.size() / 2))), "cut short");
    }
  }

  void anArchiveThatUnpacksTooFarIsRefused() {
    // The first entry's size, in the archive's directory.
    std::string bytes = contentOf(sample("sac.zip"));
    const size_t size = bytes.find("PK\1\2") + 24;
    bytes[size + 3] = 0x20;
    VERIFY_CONTAINS(refusalToLoad(written("large.zip", bytes)), "the limit is 256 MB");
    bytes.replace(size, 4, std::string("\x10\0\0\0", 4));
    VERIFY_CONTAINS(refusalToLoad(written("understated.zip", bytes)), "damaged");
  }

  void weightsOutsideTheFolderAreNotRead() {
    const std::string name = "sac-dynamo.onnx.data";
    std::string graph = contentOf(sample("sac-dynamo.onnx"));
    const fs::path inside = written("inner/linked.onnx", graph);
    VERIFY_CONTAINS(refusalToLoad(inside), name);
    fs::create_symlink(written(name, contentOf(sample(name))), inside.parent_path() / name);
    VERIFY_CONTAINS(refusalToLoad(inside), "outside its own folder");
    written(name.substr(3), contentOf(sample(name)));
    for (size_t at = 0; (at = graph.find(name)) != std::string::npos;) graph.replace(at, 3, "../");
    VERIFY_CONTAINS(refusalToLoad(written("inner/above.onnx", graph)), "outside its own folder");
  }

  void aPickleIsOnlyDescribed() {
    const fs::path mark = fs::path(folder_.path().toStdString()) / "mark";
    const std::string command = "touch " + mark.string();
    Unpickler unpickler;
    const Pickled& call = unpickler.loadAll(
        "cos\nsystem\n(U" + std::string(1, static_cast<char>(command.size())) + command + "tR.");
    QVERIFY(call.text == "os.system" && call.argument(0).text == command);
    QVERIFY(!fs::exists(mark));
  }

  void theNormalizerIsFoundOrMissed() {
    const std::string policy = contentOf(sample("a2c-normalized.zip"));
    const Rows<float> observations = columnsOf(sample("a2c-normalized.zip.expected.csv"), "obs_");
    const Rows<float> expected = actionsOf(sample("a2c-normalized.zip"), observations);
    VERIFY_CONTAINS(refusalToLoad(written("alone.zip", policy)), "VecNormalize");
    written("Pendulum-v1_1/Pendulum-v1/vecnormalize.pkl",
            contentOf(sample("a2c-normalized.vecnormalize.pkl")));
    written("rl_model_vecnormalize_90_steps.pkl",
            contentOf(sample("a2c-normalized.vecnormalize.pkl")));
    for (const char* name : {"Pendulum-v1_1/Pendulum-v1.zip", "Pendulum-v1_1/best_model.zip",
                             "rl_model_90_steps.zip"}) {
      QVERIFY(actionsOf(written(name, policy), observations) == expected);
    }
    VERIFY_CONTAINS(refusalToLoad(written("dqn.zip", contentOf(sample("dqn-normalized.zip")))),
                    "VecNormalize");
    written("alone.vecnormalize.pkl", contentOf(sample("dqn-normalized.vecnormalize.pkl")));
    VERIFY_CONTAINS(refusalToLoad(written("alone.zip", policy)), "for 6 observations");
  }

  void aNormalizerUnderAnotherNameMustBelong() {
    for (const std::string name : {"a2c-normalized", "dqn-normalized"}) {
      const fs::path expected = sample(name + ".zip.expected.csv");
      written(name + "/vec_normalize.pkl", contentOf(sample(name + ".vecnormalize.pkl")));
      const fs::path policy = written(name + "/model.zip", contentOf(sample(name + ".zip")));
      QVERIFY(distance(actionsOf(policy, columnsOf(expected, "obs_")),
                       columnsOf(expected, "action_")) < 1e-5);
    }
    VERIFY_CONTAINS(refusalToLoad(written("dqn-normalized/sac.zip", contentOf(sample("sac.zip")))),
                    "vec_normalize.pkl lies beside it");
    // PPO's file says that it had none.
    QCOMPARE(refusalToLoad(written("dqn-normalized/ppo.zip", contentOf(sample("ppo-relu.zip")))),
             "no error");
  }

  void publishedAgentsEarnTheirReturn_data() {
    QTest::addColumn<QString>("task");
    QTest::addColumn<double>("mean");
    QTest::addColumn<double>("deviation");
    QTest::newRow("ppo-CartPole-v1.zip") << "cartpole" << 500.0 << 0.0;
    QTest::newRow("ppo-Acrobot-v1.zip") << "acrobot" << -73.5 << 20.0;
    QTest::newRow("dqn-Acrobot-v1.zip") << "acrobot" << -76.6 << 20.0;
    QTest::newRow("ppo-Pendulum-v1.zip") << "pendulum" << -172.2 << 105.0;
  }
  void publishedAgentsEarnTheirReturn() {
    if (!fs::exists(published(""))) QSKIP("../shared/policies is not here");
    QFETCH(QString, task);
    QFETCH(double, mean);
    QFETCH(double, deviation);
    const Task gymnasium(defaultTaskSettings(task.toStdString(), Preset::Gymnasium));
    const PieceContent policy =
        loadPolicyFor(published(QTest::currentDataTag()), gymnasium).content;
    const double own = gridMean(
        runSweep(gymnasium, *policyIn(policy), {.episodes = 5000, .x = {"all_masses", {1}}}, {}));
    qInfo("%.1f", own);
    // The published means are of 750 episodes or more.
    VERIFY_NEAR(own, mean, 2 * deviation / std::sqrt(750));
  }

  void hardeningLiftsThePublishedCartPole() {
    if (!fs::exists(published(""))) QSKIP("../shared/policies is not here");
    Results before(
        parseProject("[task]\nname = 'cartpole'\n[[sweep]]\n[[agent]]\nname = 'A'\npolicy = "
                     "'ppo-CartPole-v1.zip'",
                     {.folder = published("")}));
    const PieceStore store(PieceStore::Kind::Cache, folder_.filePath("cache").toStdString());
    VERIFY_CONTAINS(refusalOf([&] { hardened(before, 0, 0); }), "trained");
    runJob(before, store, {});
    Results after(hardened(before, 0, 0));
    runJob(after, store, {});
    const auto meanOf = [&](int setup, int sweep) {
      return estimateOf(after.gridMeans(setup, sweep)).mean;
    };
    qInfo("%.1f to %.1f on the grid, and %.1f on the nominal task", meanOf(0, 1), meanOf(1, 1),
          meanOf(1, 2));
    VERIFY_NEAR(meanOf(0, 1), 77, 2);
    QVERIFY(meanOf(1, 1) >= 160 && meanOf(1, 2) >= 198);
    QVERIFY(*after.scores(0, 0, 1) != *after.scores(0, 0, 0));

    // Cell 13 is a pole of 0.5 kg and 0.1 m.
    const Uncertainty narrow = hardened(before, 0, 0, 13).agents.back().robustness.uncertainty;
    QVERIFY(narrow.at("pole_mass").low == 0.1 && narrow.at("pole_mass").high == 0.5);
    QVERIFY(narrow.at("pole_half_length").low == 0.1 && narrow.at("pole_half_length").high == 0.5);
  }
};

QTEST_APPLESS_MAIN(ExchangeTest)
#include "exchange_test.moc"
