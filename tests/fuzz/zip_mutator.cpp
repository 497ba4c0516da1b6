// A changed byte in an archive fails its checksum, and would never reach the readers behind it. So
// for archives, most mutations change one entry and pack the archive again.
#include <zip.h>

#include <cstdint>
#include <random>

#include "core/base/error.h"
#include "core/exchange/archive.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose the names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t largest);

namespace {

std::string mutated(std::string bytes, std::minstd_rand& random);

std::string repacked(const ballast::Archive& archive, std::minstd_rand& random) {
  std::vector<std::string> contents;
  for (const std::string& name : archive.names()) contents.push_back(archive.read(name));
  if (contents.empty()) return {};
  std::string& chosen = contents[random() % contents.size()];
  chosen = mutated(chosen, random);

  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t* packed = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  for (size_t i = 0; i < contents.size(); ++i) {
    zip_source_t* source = zip_source_buffer(packed, contents[i].data(), contents[i].size(), 0);
    const zip_int64_t index = zip_file_add(packed, archive.names()[i].c_str(), source, 0);
    index < 0 ? zip_source_free(source)
              : void(zip_set_file_compression(packed, index, ZIP_CM_STORE, 0));
  }
  if (zip_close(packed) != 0) zip_discard(packed);
  std::string bytes(1 << 17, '\0');
  zip_source_open(buffer);
  bytes.resize(std::max<zip_int64_t>(0, zip_source_read(buffer, bytes.data(), bytes.size())));
  zip_source_free(buffer);
  return bytes;
}

std::string mutated(std::string bytes, std::minstd_rand& random) {
  try {
    if (ballast::Archive::looksLikeOne(bytes) && random() % 8 != 0)
      return repacked(ballast::Archive(bytes), random);
  } catch (const ballast::InputError&) {
    // It is damaged already, so its bytes are as good as anything.
  }
  const size_t size = std::min<size_t>(bytes.size(), 60'000);
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t largest,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  return mutated({reinterpret_cast<char*>(data), size}, random)
      .copy(reinterpret_cast<char*>(data), largest);
}
// NOLINTEND(readability-identifier-naming)
