#include "core/project/run_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/toml_fields.h"
#include "core/base/version.h"
#include "core/project/project_file.h"
#include "core/project/tables.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Not "project.toml", which a user may well have in the folder that they run into.
constexpr const char* kProjectFile = "run.toml";

/// All of a project that its files and tables depend on.
std::string identityOf(const Project& project) {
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

/// Another version may compute other numbers, which must not end up in one table with ours.
void checkWrittenByUs(const fs::path& file) {
  const toml::table record = parseToml(readFile(file, kLargestProject), file.string());
  const std::string writer = record["written_by"].value_or("unknown");
  if (writer == version()) return;
  throw InputError(fmt::format(
      "{} was run by Ballast {}, and this is {}. It opens as it is; to run, choose another folder",
      file.parent_path().string(), writer, version()));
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
  const bool created = !fs::exists(file) && createFile(file, resolvedText(project));
  if (!created) checkWrittenByUs(file);
  if (!created && identityOf(loadProject(file)) != identityOf(project)) {
    throw InputError(
        fmt::format("{} holds the results of a different project (see its {}); choose "
                    "another folder",
                    folder.string(), kProjectFile));
  }
  return {PieceStore::Kind::RunFolder, folder};
}

Results openRunFolder(const fs::path& folder) {
  if (!fs::exists(folder / kProjectFile)) {
    throw InputError(
        fmt::format("{} is no run folder: it has no {}", folder.string(), kProjectFile));
  }
  Results results(loadProject(folder / kProjectFile));
  PieceStore(PieceStore::Kind::RunFolder, folder).loadMissing(results);
  return results;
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
