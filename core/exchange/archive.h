#pragma once

#include <memory>
#include <string>
#include <vector>

struct zip;

namespace ballast {

/// A zip archive in memory. Nothing is ever unpacked to the disk. Errors are InputErrors.
class Archive {
 public:
  explicit Archive(std::string bytes);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() = default;

  static bool looksLikeOne(std::string_view bytes) { return bytes.starts_with("PK"); }

  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& name) const;
  std::string read(const std::string& name) const;
  /// The folder, with its slash, that holds `file` at the top or one level down; else an error.
  std::string folderOf(const std::string& file) const;
  bool hasAtTop(const std::string& file) const;

 private:
  std::vector<std::string>::const_iterator findAtTop(const std::string& file) const;

  std::string bytes_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<std::string> names_;
};

}  // namespace ballast
