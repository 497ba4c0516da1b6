#include <sys/resource.h>

#include <QTemporaryDir>
#include <atomic>
#include <csignal>

#include "core/base/parallel.h"
#include "core/base/table.h"
#include "tests/support.h"

using namespace ballast;
using namespace ballast::test;

class BaseTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void streamsArePhilox() {
    // The generator's published answer for a key and a counter of zeros.
    Random random(0, Purpose{});
    for (const uint32_t word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U})
      QCOMPARE(random(), word);
  }

  void eachPartOfTheAddressChangesTheStream() {
    const uint32_t first = Random(1, Purpose::Weights, 2, 3)();
    QCOMPARE(Random(1, Purpose::Weights, 2, 3)(), first);
    for (Random other : {Random(2, Purpose::Weights, 2, 3), Random(1, Purpose::Exploration, 2, 3),
                         Random(1, Purpose::Weights, 2 + (uint64_t{1} << 40U), 3),
                         Random(1, Purpose::Weights, 2, 4)}) {
      QVERIFY(other() != first);
    }
  }

  void csvKeepsTextAsTextAndEveryDigit() {
    const Table table = {{"a", "b", "c"}, {{"=1+1", "x,\"y\"", -0.1 - 0.2}, {"-minus", {}, 7}}};
    QCOMPARE(toCsv(table), "a,b,c\n'=1+1,\"x,\"\"y\"\"\",-0.30000000000000004\n'-minus,,7\n");
  }

  void fileNamesStayInTheirFolder() {
    QCOMPARE(fileNamePart("../x"), "x");
    QCOMPARE(fileNamePart("a_b & 50%"), "a-b-50");
    QCOMPARE(fileNamePart("///"), "unnamed");
  }

  void anUnknownNameSuggestsTheNearest() {
    VERIFY_CONTAINS(unknownName("key", "Pole_Mas", {"cart_mass", "pole_mass"}),
                    "Did you mean \"pole_mass\"");
  }

  void aFailedWriteLeavesTheOldFileWhole() {
    const QTemporaryDir folder;
    const std::filesystem::path file = folder.filePath("work.toml").toStdString();
    writeFile(file, "old");
    // A limit on file size fails a write halfway, as a full disk does, even for root.
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight = {1000, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    bool failed = false;
    try {
      writeFile(file, std::string(100'000, 'x'));
    } catch (const std::system_error&) {
      failed = true;
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    QVERIFY(failed);
    QCOMPARE(contentOf(file), "old");
    QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden).size(), 1);
  }

  void onlyOneCreatorWins() {
    const QTemporaryDir folder;
    const std::filesystem::path file = folder.filePath("claim").toStdString();
    std::atomic<int> winners = 0;
    withThreads(8, [&] {
      parallelFor(8, [&](int i) { winners += createFile(file, std::to_string(i)) ? 1 : 0; });
    });
    QCOMPARE(winners.load(), 1);
  }

  void nestedLoopsVisitEverythingAndPassErrorsOn() {
    std::atomic<int> sum = 0;
    withThreads(4, [&] {
      parallelFor(20, [&](int i) { parallelFor(50, [&](int j) { sum += 50 * i + j; }); });
    });
    QCOMPARE(sum.load(), 999 * 1000 / 2);
    const auto failAtSeven = [](int i) {
      if (i == 7) throw InputError("seven");
    };
    QCOMPARE(refusalOf([&] { parallelFor(100, failAtSeven); }), "seven");
  }
};

QTEST_APPLESS_MAIN(BaseTest)
#include "base_test.moc"
