#include "core/base/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#include "core/base/error.h"

namespace ballast {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const fs::path& path, std::error_code cause) {
  throw std::system_error(cause, fmt::format("cannot write {}", path.string()));
}

/// A complete copy of the new content beside its destination, removed unless it is renamed.
class Draft {
 public:
  explicit Draft(const fs::path& destination)
      : destination_(destination),
        path_(destination.parent_path() /
              fmt::format(".{:08x}{:08x}.part", std::random_device()(), std::random_device()())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }

  void write(std::string_view bytes, Durability durability) const {
    std::FILE* file = std::fopen(path_.c_str(), "wbx");
    if (file == nullptr) failToWrite(destination_, {errno, std::generic_category()});
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                         std::fflush(file) == 0 &&
                         (durability == Durability::SurvivesCrash || fsync(fileno(file)) == 0);
    const int cause = errno;
    if (std::fclose(file) != 0 || !written) {
      failToWrite(destination_, {written ? errno : cause, std::generic_category()});
    }
  }
  const fs::path& path() const { return path_; }

  /// Whether the constructor can have made that name: a dot, 16 digits and ".part".
  static bool isOne(const fs::path& file) {
    const std::string name = file.filename().string();
    return name.size() == 22 && name.starts_with('.') && name.ends_with(".part") &&
           name.find_first_not_of("0123456789abcdef", 1) == 17;
  }

 private:
  fs::path destination_;
  fs::path path_;
};

}  // namespace

std::string readFile(const fs::path& path, size_t limit) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > limit) {
    throw InputError(
        fmt::format("{} is larger than the limit of {} MB", path.string(), limit / kMegabyte));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  return bytes;
}

void writeFile(const fs::path& path, std::string_view bytes, Durability durability) {
  // Saving through a symbolic link changes its target, and a replaced file keeps its permissions.
  const fs::path target = fs::is_symlink(path) ? fs::weakly_canonical(path) : path;
  const Draft draft(target);
  draft.write(bytes, durability);
  if (fs::is_regular_file(target)) fs::permissions(draft.path(), fs::status(target).permissions());
  std::error_code error;
  fs::rename(draft.path(), target, error);
  if (error) failToWrite(path, error);
}

bool createFile(const fs::path& path, std::string_view bytes) {
  const Draft draft(path);
  draft.write(bytes, Durability::SurvivesPowerCut);
  std::error_code error;
  fs::create_hard_link(draft.path(), path, error);
  if (error == std::errc::file_exists) return false;
  // Memory sticks and some network drives have no links; there the check and the step are two.
  if (error && fs::exists(path)) return false;
  if (error) fs::rename(draft.path(), path);
  return true;
}

void removeAbandonedDrafts(const fs::path& folder) {
  // A newer draft may be another process's, on a machine whose clock is behind.
  const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (Draft::isOne(entry) && entry.last_write_time(ignored) < longAgo) fs::remove(entry, ignored);
  }
}

}  // namespace ballast
