#pragma once

#include <hwy/targets.h>

#include <QTest>

namespace ballast::test {

/// Makes one data row for each instruction set that this machine can run.
inline void addInstructionSetRows() {
  hwy::SetSupportedTargetsForTest(0);
  QTest::addColumn<qint64>("target");
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    QTest::newRow(hwy::TargetName(target)) << qint64{target};
  }
}

inline void useInstructionSetOfRow() {
  QFETCH(qint64, target);
  hwy::SetSupportedTargetsForTest(target);
}

}  // namespace ballast::test
