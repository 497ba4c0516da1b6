#pragma once

#include "core/project/piece_store.h"

namespace ballast {

/// Makes `folder` the run folder of `project`, or checks that it already is. Throws InputError if
/// it holds another project's results, or files of its own that the run would replace.
PieceStore claimRunFolder(const std::filesystem::path& folder, const Project& project);

/// The folder's project with all that it has finished. Throws InputError if it is no run folder.
Results openRunFolder(const std::filesystem::path& folder);

/// The same, with keys that are safe in `cache`. Another version, or a processor with other vector
/// instructions, trains other policies from the same settings. Such a run gets a provenance, so
/// that its results and ours never pass for each other.
Results openRunFolder(const std::filesystem::path& folder, const PieceStore& cache);

/// Whether `file` is the project that a run folder holds.
bool isRunRecord(const std::filesystem::path& file);

/// Writes the CSV tables from the pieces that are finished.
void writeTables(const Results& results, const std::filesystem::path& folder);

/// Stores `results` as a run folder, tables included.
void exportRunFolder(const Results& results, const std::filesystem::path& folder);

}  // namespace ballast
