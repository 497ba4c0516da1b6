#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ballast {

/// The file's bytes. Throws InputError if it cannot be read or has more than `limit` bytes.
std::string readFile(const std::filesystem::path& path, size_t limit);

enum class Durability {
  SurvivesPowerCut,  ///< Waits for the disk: for work that the user cannot get back.
  SurvivesCrash,     ///< For files that can be computed again.
};

/// Replaces the file in one step, so that a reader sees the old or the new file and never a part.
/// On failure it throws std::system_error and leaves the old file whole.
void writeFile(const std::filesystem::path& path, std::string_view bytes,
               Durability durability = Durability::SurvivesPowerCut);

/// As writeFile, but leaves an existing file alone. Of several racing processes, one gets true.
bool createFile(const std::filesystem::path& path, std::string_view bytes);

/// Removes the hidden drafts that a killed program's writeFile left in `folder` over an hour ago.
void removeAbandonedDrafts(const std::filesystem::path& folder);

constexpr size_t kMegabyte = size_t{1} << 20U;

}  // namespace ballast
