#include <sys/resource.h>

#include <cstdio>
#include <thread>

#include "app/cli/commands.h"
#include "core/jobs/job.h"
#include "core/project/piece_file.h"
#include "core/project/project_file.h"

namespace ballast::cli {
namespace {

void send(const message::Message& content) {
  const std::string bytes = message::encode(content);
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

std::optional<message::Message> receive() {
  const auto fill = [](std::string& bytes) {
    return std::fread(bytes.data(), 1, bytes.size(), stdin) == bytes.size();
  };
  std::string bytes(message::kHeaderSize, '\0');
  if (!fill(bytes)) return std::nullopt;
  bytes.resize(message::bodySize(bytes));
  if (!fill(bytes)) return std::nullopt;
  return message::decode(bytes);
}

void work(const std::stop_token& stop, const message::Start& start) {
  message::Ended ended;
  try {
    for (const uint64_t program : start.trusted) TorchProgram::trust(program);
    Project project = parseProject(start.project);
    project.provenance = start.provenance;
    Results results(std::move(project));
    const auto onSnapshot = [&](Piece piece, const Training& training) {
      const Training light = {training.policy, training.logDeviation, {}, training.curve};
      send(message::Snapshot{results.keyOf(piece), encodePiece(light)});
    };
    runJob(results, {PieceStore::Kind::Cache, start.cache},
           {.scope = start.scope,
            .stop = stop,
            .onProgress = send,
            .onSnapshot = onSnapshot,
            .onPieceDone = [&](Piece piece) { send(message::PieceDone{results.keyOf(piece)}); }});
  } catch (const Cancelled&) {
    // The window asked for this, so it is no error.
  } catch (const std::exception& error) {
    ended.error = error.what();
  }
  send(ended);
}

}  // namespace

void serve() {
  // Training takes every core, and the window must still get its turn at once.
  setpriority(PRIO_PROCESS, 0, 19);
  std::jthread job;
  while (const auto received = receive()) {
    if (const auto* start = std::get_if<message::Start>(&*received)) {
      job = std::jthread(work, *start);
    } else {
      job.request_stop();
    }
  }
}

}  // namespace ballast::cli
