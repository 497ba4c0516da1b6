#include "core/exchange/archive.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/exchange/limits.h"

namespace ballast {

Archive::Archive(std::string bytes) : bytes_(std::move(bytes)), archive_(nullptr, zip_discard) {
  zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    throw InputError("the archive is cut short or damaged");
  }
  double unpacked = 0;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), i, 0, &entry) != 0)
      throw InputError("the archive is damaged");
    names_.emplace_back(entry.name);
    unpacked += static_cast<double>(entry.size);
  }
  if (unpacked > kLargestPolicyFile) {
    throw InputError(fmt::format("the archive unpacks to {:.0f} MB, and the limit is {} MB",
                                 unpacked / kMegabyte, kLargestPolicyFile / kMegabyte));
  }
}

bool Archive::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

std::string Archive::read(const std::string& name) const {
  zip_stat_t entry;
  if (zip_stat(archive_.get(), name.c_str(), 0, &entry) != 0)
    throw InputError("the archive has no " + name);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), entry.index, 0), zip_fclose);
  if (!file)
    throw InputError(fmt::format("cannot unpack {}: {}", name, zip_strerror(archive_.get())));
  // Asking for more than the stated size reaches the end, where the checksum is tested, and
  // catches an entry that is larger than it claims.
  std::string content(entry.size + 1, '\0');
  const zip_int64_t size = zip_fread(file.get(), content.data(), content.size());
  if (size != static_cast<zip_int64_t>(entry.size) ||
      zip_fread(file.get(), &content.back(), 1) != 0) {
    throw InputError(name + " in the archive is damaged");
  }
  content.pop_back();
  return content;
}

std::vector<std::string>::const_iterator Archive::findAtTop(const std::string& file) const {
  return std::ranges::find_if(names_, [&](std::string_view name) {
    return name == file || name.substr(name.find('/') + 1) == file;
  });
}

bool Archive::hasAtTop(const std::string& file) const { return findAtTop(file) != names_.end(); }

std::string Archive::folderOf(const std::string& file) const {
  if (!hasAtTop(file)) throw InputError("the archive has no " + file);
  const std::string& name = *findAtTop(file);
  return name.substr(0, name.size() - file.size());
}

}  // namespace ballast
