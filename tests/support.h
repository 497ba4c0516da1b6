#pragma once

#include <QTest>
#include <map>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/tasks/catalog.h"
#include "core/tasks/task.h"

#define VERIFY_NEAR(actual, expected, tolerance)                                                \
  do {                                                                                          \
    const double got = (actual);                                                                \
    const double wanted = (expected);                                                           \
    QVERIFY2(std::abs(got - wanted) <= (tolerance),                                             \
             qPrintable(QString("%1 is not %2").arg(got, 0, 'g', 17).arg(wanted, 0, 'g', 17))); \
  } while (false)

#define VERIFY_CONTAINS(text, part)                                 \
  do {                                                              \
    const std::string& whole = (text);                              \
    QVERIFY2(whole.find(part) != std::string::npos, whole.c_str()); \
  } while (false)

namespace ballast::test {

inline std::filesystem::path sourcePath(const std::string& relative) {
  return std::filesystem::path(BALLAST_SOURCE_DIR) / relative;
}

inline std::string contentOf(const std::filesystem::path& file) {
  return readFile(file, 1000 * kMegabyte);
}

/// One line of a CSV file without quoted commas, by column.
struct CsvRow : std::map<std::string, std::string> {
  double operator()(const std::string& column) const { return std::stod(at(column)); }
};

inline std::vector<CsvRow> parseCsv(const std::string& text) {
  const std::vector<std::string> lines = split(trimmed(text), '\n');
  const std::vector<std::string> header = split(trimmed(lines.front()), ',');
  std::vector<CsvRow> rows(lines.size() - 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> values = split(trimmed(lines[row + 1]), ',');
    for (size_t column = 0; column < header.size(); ++column)
      rows[row][header[column]] = values.at(column);
  }
  return rows;
}

/// The message of the InputError that `action` throws, or "no error".
inline std::string refusalOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

/// A built-in task, or one of the mechanism files that ship in projects/mechanisms.
inline TaskSettings settingsFor(const std::string& name, Preset preset = Preset::Thesis) {
  const auto file = sourcePath("projects/mechanisms/" + name + ".toml");
  if (!std::filesystem::exists(file)) return defaultTaskSettings(name, preset);
  TaskSettings settings = defaultTaskSettings(kCustomTask);
  settings.mechanism = contentOf(file);
  return settings;
}

inline std::vector<std::string> allTaskNames() {
  std::vector<std::string> names = {"double-cartpole", "walker"};
  for (const Option& task : taskOptions()) {
    if (task.name != kCustomTask) names.push_back(task.name);
  }
  return names;
}

/// The task's nominal values, with some replaced.
inline ParameterValues valuesWith(const Task& task, const std::map<std::string, double>& changes) {
  ParameterValues values = task.nominalValues();
  for (const auto& [name, value] : changes) values[task.parameterIndex(name)] = value;
  return values;
}

constexpr RealityGap kNoGap = {0, 0, 0, 0};

}  // namespace ballast::test
