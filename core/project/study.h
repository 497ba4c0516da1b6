#pragma once

#include "core/project/project.h"

// A study runs the project once for each combination of its `[[vary]]` lists.
namespace ballast {

/// One value of one list.
struct Level {
  std::string label;                     ///< "spread 0.1", or "Hopper".
  std::optional<double> number;          ///< If the value is one.
  std::vector<std::string> overrides{};  ///< That bring it about, as `--set` takes them.
};
/// Throws SettingError, with a key of the `[[vary]]` table.
std::vector<Level> levelsOf(const Vary& vary);

struct Variant {
  std::vector<int> levels;
  Project project;  ///< With no study of its own.
};
/// Every combination, with the last list changing fastest. A project without a study has one.
/// Throws SettingError if any of them is invalid.
std::vector<Variant> variantsOf(const Project& project);

}  // namespace ballast
