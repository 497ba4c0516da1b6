#pragma once

#include <string>
#include <string_view>

namespace ballast {

/// The TOML text `fresh` with the comments of `old`. Each stays above or beside its key. Where the
/// key is gone it moves to that key's table, or else to the end, so that none is lost.
std::string withCommentsOf(std::string_view old, std::string_view fresh);

}  // namespace ballast
