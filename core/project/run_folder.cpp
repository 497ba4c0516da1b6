#include "core/project/run_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/project/project_file.h"
#include "core/project/tables.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Not "project.toml", which a user may well have in the folder that they run into.
constexpr const char* kProjectFile = "run.toml";

/// All of a project that its files and tables depend on.
std::string identityOf(Project project) {
  project.provenance.clear();
  const Project layout = {
      .seed = project.seed, .seeds = project.seeds, .transfers = project.transfers};
  std::string identity = portableText(layout);
  for (const Sweep& sweep : project.sweeps) identity += quotedText(sweep.name);
  for (const Setup& setup : setupsOf(project)) {
    identity +=
        fmt::format("{} {} {} {} {}\n", quotedText(setup.agent.name), setup.task->spec().reference,
                    setup.policyKey, setup.breakingKey, fmt::join(setup.sweepKeys, " "));
  }
  return identity;
}

Project recordIn(const fs::path& folder) {
  const fs::path file = folder / kProjectFile;
  return parseProject(readFile(file, kLargestProject), {file.string(), fs::absolute(folder)});
}

void checkHolds(const fs::path& folder, const Project& project) {
  const Project record = recordIn(folder);
  // Another version may compute other numbers, which must not end up in one table with ours.
  if (record.writtenBy != project.writtenBy) {
    throw InputError(
        fmt::format("{} was run by Ballast {}, and this is {}. It opens as it is; to run, choose "
                    "another folder",
                    folder.string(), record.writtenBy, project.writtenBy));
  }
  if (identityOf(record) != identityOf(project)) {
    throw InputError(
        fmt::format("{} holds the results of a different project (see its {}); choose "
                    "another folder",
                    folder.string(), kProjectFile));
  }
}

/// The text of a run's record. The window can add to an older version's run, and export it.
std::string recordOf(const Project& project) {
  if (project.writtenBy == version()) return resolvedText(project);
  return fmt::format(
      "# Exported by Ballast {}, which computed any result that was added to it.\n{}", version(),
      resolvedText(project));
}

uint64_t fingerprintOf(const Training& training) {
  const std::span<const float> weights = training.policy.network.parameters();
  return stableHash({reinterpret_cast<const char*>(weights.data()), weights.size_bytes()});
}

}  // namespace

PieceStore claimRunFolder(const fs::path& folder, const Project& project) {
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw InputError(folder.string() + " is a file, not a folder");
  }
  fs::create_directories(folder);
  const fs::path file = folder / kProjectFile;
  std::vector<std::string> ours = {"policies", "sweeps", "tables"};
  for (const ResultTable& table : resultTables()) ours.push_back(table.name + ".csv");
  for (const std::string& name : ours) {
    // In this order, because a shard that starts at the same moment writes the project first.
    if (fs::exists(folder / name) && !fs::exists(file)) {
      throw InputError(fmt::format("{} already has {} but is no run folder; choose another folder",
                                   folder.string(), name));
    }
  }
  if (fs::exists(file) || !createFile(file, recordOf(project))) checkHolds(folder, project);
  for (const char* part : {".", "policies", "sweeps", "tables"})
    removeAbandonedDrafts(folder / part);
  return {PieceStore::Kind::RunFolder, folder};
}

Results openRunFolder(const fs::path& folder) {
  if (!fs::exists(folder / kProjectFile)) {
    throw InputError(
        fmt::format("{} is no run folder: it has no {}", folder.string(), kProjectFile));
  }
  Results results(recordIn(folder));
  PieceStore(PieceStore::Kind::RunFolder, folder).loadMissing(results);
  return results;
}

Results openRunFolder(const fs::path& folder, const PieceStore& cache) {
  Results run = openRunFolder(folder);
  Project project = run.project();
  bool isForeign = project.writtenBy != version();
  std::vector<uint64_t> fingerprints;
  Results cached = run;
  for (const Piece piece : run.pieces()) {
    const Training* own = piece.isTraining() ? run.training(piece.setup, piece.repeat) : nullptr;
    if (own == nullptr) continue;
    fingerprints.push_back(fingerprintOf(*own));
    if (isForeign || !cache.load(cached, piece)) continue;
    const Training* ours = cached.training(piece.setup, piece.repeat);
    isForeign = ours == nullptr || fingerprintOf(*ours) != fingerprints.back();
    cached.set(piece, nullptr);
  }
  if (!isForeign) return run;

  project.provenance = fmt::format("from {} {}\n", project.writtenBy,
                                   stableHash(fmt::to_string(fmt::join(fingerprints, " "))));
  Results apart(std::move(project));
  apart.overwriteWith(run);
  return apart;
}

bool isRunRecord(const fs::path& file) {
  const fs::path folder = fs::absolute(file).parent_path();
  return file.filename() == kProjectFile &&
         (fs::exists(folder / "policies") || fs::exists(folder / "sweeps"));
}

void writeTables(const Results& results, const fs::path& folder) {
  for (const ResultTable& table : resultTables()) {
    // Row by row: as a Table, a large study's cells would take ten times the memory.
    std::string csv;
    table.write(results, [&](const std::vector<Entry>& row) { appendCsvRow(csv, row); });
    writeFile(folder / (table.name + ".csv"), csv);
  }
}

void exportRunFolder(const Results& results, const fs::path& folder) {
  claimRunFolder(folder, results.project()).saveAll(results);
  writeTables(results, folder);
}

}  // namespace ballast
