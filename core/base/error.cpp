#include "core/base/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <numeric>

#include "core/base/text.h"

namespace ballast {
namespace {

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// "agent[1].ppo.gamma" reads "agent.ppo.gamma": the line says which agent it is.
std::string withoutIndices(std::string key) {
  for (size_t open = key.find('['); open != std::string::npos; open = key.find('[')) {
    key.erase(open, key.find(']', open) - open + 1);
  }
  return key;
}

}  // namespace

SettingError::SettingError(std::string key, std::string problem)
    : InputError(key.empty() ? problem : withoutIndices(key) + ": " + problem),
      key_(std::move(key)),
      problem_(std::move(problem)) {}

int exitStatusOf(const char* program, const std::function<int()>& body) {
  // Past a limit on file size, let the write fail and say so, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program, error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? kBadInputStatus : 1;
  }
}

std::string unknownName(std::string_view what, std::string_view name,
                        const std::vector<std::string>& valid) {
  if (valid.empty()) return fmt::format("there is no {} \"{}\"", what, name);
  const std::string typed = lowerCase(name);
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& other) { return editDistance(typed, lowerCase(other)); });
  return fmt::format("there is no {} \"{}\". Did you mean \"{}\"? Valid: {}", what, name, *nearest,
                     fmt::join(valid, ", "));
}

}  // namespace ballast
