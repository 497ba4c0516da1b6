#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ballast {

std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

/// The number that `text` spells with a decimal point, whatever the locale.
std::optional<double> parseNumber(std::string_view text);

/// A form of `name` that is safe as part of a file name on any system.
std::string fileNamePart(std::string_view name);

/// "12 s", "3 min 20 s" or "2 h 5 min".
std::string durationText(double seconds);

/// A hash that is the same on every machine and in every release (FNV-1a).
uint64_t stableHash(std::string_view bytes);

}  // namespace ballast
