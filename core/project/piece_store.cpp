#include "core/project/piece_store.h"

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/overloaded.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/project/piece_file.h"

namespace ballast {

namespace fs = std::filesystem;

namespace {

bool fits(const PieceContent& content, const Setup& setup, Piece piece) {
  const size_t parameters = setup.task->parameters().size();
  return std::visit(
      Overloaded{[&](const Training& training) {
                   return piece.isTraining() && training.policy.fits(*setup.task);
                 },
                 [&](const TorchProgram& program) {
                   return piece.isTraining() && program.space == setup.task->actionSpace();
                 },
                 [&](const Scores& scores) {
                   return piece.isSweep() &&
                          std::ssize(scores) == setup.sweeps[piece.sweep].cells();
                 },
                 [&](const BreakingPoints& found) {
                   return piece.sweep == Piece::kBreakingPoints &&
                          (!found.nearest || found.nearest->values.size() == parameters) &&
                          std::ranges::all_of(found.points, [&](const BreakingPoint& point) {
                            return static_cast<size_t>(point.parameter) < parameters;
                          });
                 },
                 [](const Failure& /*failure*/) { return true; }},
      content);
}

}  // namespace

fs::path PieceStore::pathOf(const Results& results, Piece piece) const {
  if (kind_ == Kind::Cache) return folder_ / fmt::format("{:016x}.piece", results.keyOf(piece));
  // The numbers keep apart names that differ only in letters that a file name cannot hold.
  const Setup& setup = results.setups()[piece.setup];
  const std::string run = fmt::format("{}-{}-seed{}", piece.setup + 1,
                                      fileNamePart(setup.agent.name), results.seedOf(piece.repeat));
  if (piece.isTraining()) return folder_ / "policies" / (run + ".policy");
  if (!piece.isSweep()) return folder_ / "sweeps" / (run + "-breaking.scores");
  return folder_ / "sweeps" / fmt::format("{}-sweep{}.scores", run, piece.sweep + 1);
}

void PieceStore::save(const Results& results, Piece piece) const {
  const fs::path path = pathOf(results, piece);
  fs::create_directories(path.parent_path());
  writeFile(path, encodePiece(*results.content(piece)),
            kind_ == Kind::Cache ? Durability::SurvivesCrash : Durability::SurvivesPowerCut);
}

void PieceStore::saveAll(const Results& results) const {
  for (const Piece piece : results.pieces()) {
    if (results.has(piece) && !fs::exists(pathOf(results, piece))) save(results, piece);
  }
}

bool PieceStore::load(Results& results, Piece piece) const {
  const fs::path path = pathOf(results, piece);
  if (!fs::exists(path)) return false;
  std::shared_ptr<const PieceContent> content;
  try {
    content = std::make_shared<const PieceContent>(loadPiece(path));
  } catch (const DamagedFile&) {
    return false;
  }
  if (!fits(*content, results.setups()[piece.setup], piece)) return false;
  results.set(piece, std::move(content));
  if (kind_ == Kind::Cache) {
    std::error_code ignored;  // the time only orders the files for `shrinkTo`
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  }
  return true;
}

void PieceStore::loadMissing(Results& results) const {
  const std::vector<Piece> missing = results.missing();
  parallelFor(static_cast<int>(missing.size()), [&](int i) { load(results, missing[i]); });
}

void PieceStore::shrinkTo(uintmax_t bytes) const {
  removeAbandonedDrafts(folder_);
  // Another window may be deleting the same files, so errors only skip a file.
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    if (entry.path().extension() == ".piece")
      files.emplace_back(entry.last_write_time(error), entry);
  }
  std::ranges::sort(files, std::greater());
  uintmax_t kept = 0;
  for (const auto& [time, path] : files) {
    const uintmax_t size = fs::file_size(path, error);
    if (!error && (kept += size) > bytes) fs::remove(path, error);
  }
}

}  // namespace ballast
