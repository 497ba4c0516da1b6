#pragma once

#include "core/base/files.h"
#include "core/project/project.h"

namespace ballast {

constexpr int kProjectFormat = 1;
constexpr size_t kLargestProject = 16 * kMegabyte;

struct ProjectSource {
  std::string name = "the project";         ///< For messages.
  std::filesystem::path folder = {};        ///< That the project's file names are relative to.
  std::vector<std::string> overrides = {};  ///< Each "key=value", as `--set` takes them.
  bool hasLines = true;                     ///< False for text that no user has seen.
};

/// Reads and checks a project. Throws InputError that names the key and the line.
Project parseProject(std::string_view text, const ProjectSource& source = {});
Project loadProject(const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {});

/// The project as a person would write it: without defaults, and with file names relative to
/// `folder`.
std::string projectText(Project project, const std::filesystem::path& folder);
/// Keeps the comments of `original`, the file that the project came from, if there is one.
void saveProject(const Project& project, const std::filesystem::path& file,
                 const std::filesystem::path& original = {});

/// The project without defaults and with the mechanism inside. It means the same in any folder.
std::string portableText(Project project);
/// The project with every setting spelt out, for each variant of a study. It means the same in any
/// folder, and under later defaults.
std::string resolvedText(Project project);

// Each setting that has an effect, as text. Equal texts give equal results.
std::string effectiveText(TaskSettings task, Engine engine);
std::string effectiveText(Agent agent);
std::string effectiveText(Sweep sweep);

}  // namespace ballast
