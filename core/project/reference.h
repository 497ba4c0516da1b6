#pragma once

#include <string>

namespace ballast {

/// Every setting and parameter as Markdown, from the same lists that read the files.
std::string settingsReference();

}  // namespace ballast
