#include "core/tabular/mdp_csv.h"

#include <sstream>

#include "core/tabular/problems.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

const QString kHeader = "idstatefrom,idaction,idstateto,probability,reward\n";
const QString kClean = kHeader + "0,0,0,0.25,-1.5\n0,0,1,0.75,2\n0,2,1,1,1000\n";

std::string reread(const QString& text) {
  std::istringstream stream(text.toStdString());
  return mdpCsv(readMdp(stream, "m.csv"));
}

}  // namespace

class MdpCsvTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void filesAsPeopleSaveThemReadTheSame_data() {
    QTest::addColumn<QString>("text");
    const auto changed = [](const char* from, const char* to) {
      return QString(kClean).replace(from, to);
    };
    QTest::newRow("clean") << kClean;
    QTest::newRow("byte-order mark, Windows lines") << QChar(0xfeff) + changed("\n", "\r\n");
    QTest::newRow("semicolons, decimal commas") << changed(",", ";").replace('.', ',');
    QTest::newRow("Macintosh lines, a true minus") << changed("\n", "\r").replace('-', "−");
    QTest::newRow("tabs") << changed(",", "\t");
    QTest::newRow("spaces") << changed(",", ", ");
    QTest::newRow("upper case") << kClean.toUpper();
    QTest::newRow("title and empty rows")
        << "sep=,\nMy MDP, 2nd try,,,\n\n" + changed("\n", "\n,,,,\n\n");
    QTest::newRow("R's write.csv")
        << "\"\",\"idstatefrom\",\"idaction\",\"idstateto\",\"probability\",\"reward\"\n"
           "\"1\",0,0,0,0.25,-1.5\n\"2\",0,0,1,0.75,2\n\"3\",0,2,1,1,1e+03\n";
    QTest::newRow("R's write.table")
        << "\"idstatefrom\" \"idaction\" \"idstateto\" \"probability\" \"reward\"\n"
           "\"1\" 0 0 0 0.25 -1.5\n\"2\" 0 0 1 0.75 2\n\"3\" 0 2 1 1 1000";
    QTest::newRow("other order, notes, percent")
        << "Reward,note,Probability,id_state_to,ID Action,idstatefrom\n"
           "1000,\"a, b\",100%,1,2,0\n2,,75%,1,0,0\n-1.5,,25%,0,0.0,0\n";
    QTest::newRow("split and empty outcomes")
        << kHeader + "0,0,0,0.25,-1.5\n0,0,1,0.5,2\n0,0,1,0.25,2\n0,2,1,1,1000\n0,2,0,0,7\n";
  }
  void filesAsPeopleSaveThemReadTheSame() {
    QFETCH(QString, text);
    QCOMPARE(reread(text), kClean.toStdString());
  }

  void errorsNameTheRow_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("message");
    QTest::newRow("sum") << kClean + "1,0,0,0.5,0\n1,0,1,0.4,0"
                         << "line 5: the probabilities of state 1 and action 0 sum to 0.9";
    QTest::newRow("more than rounding") << kClean + "1,0,0,0.70,0\n1,0,1,0.29,0"
                                        << "line 5";
    QTest::newRow("negative") << kClean + "1,0,0,-0.5,0\n1,0,1,1.5,0"
                              << "line 5: a probability";
    QTest::newRow("column") << "idstatefrom,idaction,idstateto,reward\n0,0,0,1"
                            << "the column probability is missing";
    QTest::newRow("huge id") << kClean + "1,0,1000000000000,1,0"
                             << "line 5: idstateto must be a whole number";
    QTest::newRow("nan") << kClean + "1,0,0,1,nan"
                         << "line 5: reward";
    QTest::newRow("empty cell") << kClean + "1,,0,1,0"
                                << "line 5: idaction is empty";
    QTest::newRow("decimal commas between commas") << kHeader + "0,0,0,0,5,1"
                                                   << "semicolons";
    QTest::newRow("thousands") << kClean + "1,0,0,1,\"1,000\""
                               << "thousands";
    QTest::newRow("German thousands")
        << QString(kHeader).replace(',', ';') + "0;0;0;0,5;1.000\n0;0;1;0,5;0"
        << "thousands";
    QTest::newRow("no rows") << kHeader << "no rows";
    QTest::newRow("empty") << ""
                           << "no header";
  }
  void errorsNameTheRow() {
    QFETCH(QString, text);
    QFETCH(QString, message);
    VERIFY_CONTAINS(refusalOf([&] { reread(text); }), message.toStdString());
  }

  void typedThirdsAreRescaled() {
    for (const CsvRow& row : parseCsv(reread(kHeader + "0,0,0,0.33,0\n0,0,1,0.33,0\n0,0,2,0.33,0")))
      QCOMPARE(row("probability"), 1.0 / 3);
  }

  void everyBuiltInProblemSurvivesExport() {
    for (const Problem& problem :
         {gridProblem({}), machineReplacement(), riverSwim(), inventory(), singleStep()}) {
      QCOMPARE(reread(QString::fromStdString(mdpCsv(problem.mdp))), mdpCsv(problem.mdp));
    }
  }

  void craamsOwnFilesLoad() {
    const std::filesystem::path folder = sourcePath("../shared/mdps-public");
    if (!std::filesystem::exists(folder)) QSKIP("CRAAM's files are not beside this checkout");
    for (const auto& [name, states] :
         {std::pair("machine_replacement", 10), {"riverswim", 6}, {"simple", 5}}) {
      QCOMPARE(loadMdp(folder / (std::string(name) + "_mdp.csv")).stateCount(), states);
    }
  }
};

QTEST_APPLESS_MAIN(MdpCsvTest)
#include "mdp_csv_test.moc"
