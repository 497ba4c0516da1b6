#include "core/tasks/mechanism_file.h"

#include "core/physics/kinematics.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

namespace {

/// Each link is on a line of its own, and the first is on line 3.
std::string fileWith(const QStringList& links, const QString& goal = "balance") {
  return QString("goal = \"%1\"\nlink = [\n{ %2 }]").arg(goal, links.join(" },\n{ ")).toStdString();
}

QString entry(const QString& name, const QString& parent,
              const QString& rest = "mass = 1, length = 1, motor = 1") {
  return QString(R"(name = "%1", parent = "%2", %3)").arg(name, parent, rest);
}

}  // namespace

class MechanismFileTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void errorsNameTheLinkAndTheLine_data() {
    QTest::addColumn<QStringList>("links");
    QTest::addColumn<QStringList>("expected");
    const QString base = entry("base", "world");
    QTest::newRow("cycle") << QStringList{base, entry("a", "b"), entry("b", "a")}
                           << QStringList{"line 5", "\"b\"", "cycle"};
    QTest::newRow("own parent") << QStringList{entry("a", "a")}
                                << QStringList{"line 3", "\"a\"", "cycle"};
    QTest::newRow("missing parent")
        << QStringList{base, entry("arm", "bsae")}
        << QStringList{"line 4", "link \"arm\"", "Did you mean \"base\""};
    QTest::newRow("no mass") << QStringList{base, entry("arm", "base", "mass = 0, length = 1")}
                             << QStringList{"line 4", "link \"arm\"", "link.mass"};
    QTest::newRow("missing length") << QStringList{entry("arm", "world", "mass = 1")}
                                    << QStringList{"line 3", "link \"arm\"", "length"};
    QTest::newRow("misspelt key") << QStringList{entry("arm", "world", "mass = 1, lenght = 1")}
                                  << QStringList{"line 3", "Did you mean \"length\""};
    QTest::newRow("same name") << QStringList{base, entry("base", "base")}
                               << QStringList{"line 4", "two links"};
    QTest::newRow("two roots") << QStringList{base, entry("other", "world")}
                               << QStringList{"line 4", "only one link"};
    QTest::newRow("no motor") << QStringList{entry("a", "world", "mass = 1, length = 1")}
                              << QStringList{"no link has a motor"};
    QTest::newRow("limits without zero")
        << QStringList{entry("a", "world", "mass = 1, length = 1, limits = [10, 20]")}
        << QStringList{"line 3", "limits"};
    QStringList chain = {entry("l0", "world")};
    for (int i = 1; i <= kMaxLinks; ++i)
      chain << entry(QString("l%1").arg(i), QString("l%1").arg(i - 1));
    QTest::newRow("too many") << chain << QStringList{"line 23", "link \"l20\"", "at most 20"};
  }
  void errorsNameTheLinkAndTheLine() {
    QFETCH(QStringList, links);
    QFETCH(QStringList, expected);
    const std::string message = refusalOf([&] { readMechanism(fileWith(links), "robot.toml"); });
    VERIFY_CONTAINS(message, "robot.toml");
    for (const QString& part : expected) VERIFY_CONTAINS(message, part.toStdString());
  }

  void aGoalMustSuitTheBody() {
    VERIFY_CONTAINS(
        refusalOf([] { readMechanism(fileWith({entry("a", "world")}, "move-forward"), ""); }),
        "free");
  }

  void linksMayComeInAnyOrderAndGiveTheirParameters() {
    TaskSettings settings = defaultTaskSettings(kCustomTask);
    settings.mechanism =
        fileWith({entry("hand", "arm", "mass = 0.5, length = 0.25, direction = 90, attach = 0.5"),
                  entry("arm", "world", "mass = 2, length = 3, motor = 1")},
                 "Swing up");
    const Task task(settings);
    const Mechanism model =
        task.model(valuesWith(task, {{"arm_length", 4}, {"hand_mass", 6}}), Engine::Ode);
    const Vec2 tip = tipOf(model, std::vector<double>(4));
    VERIFY_NEAR(tip.x, 2, 1e-12);
    VERIFY_NEAR(tip.y, 0.25, 1e-12);
    VERIFY_NEAR(model.links[1].inertia, 6 * 0.25 * 0.25 / 12, 1e-12);
  }
};

QTEST_APPLESS_MAIN(MechanismFileTest)
#include "mechanism_file_test.moc"
