#include "core/project/comments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/base/toml_fields.h"

namespace ballast {
namespace {

/// Keys from the root down. An item of a list of tables goes by its name, or else by its number.
using KeyPath = std::vector<std::string>;

/// A header, or a key with its value.
struct Statement {
  KeyPath path;
  size_t lastLine = 0;
};
/// By the line that each starts on, from 0.
using Statements = std::map<size_t, Statement>;

void addStatements(const toml::node& node, const KeyPath& path, bool byName, Statements& found) {
  const auto add = [&](const toml::node& inner, std::string key) {
    KeyPath longer = path;
    longer.push_back(std::move(key));
    addStatements(inner, longer, byName, found);
  };
  const toml::table* table = node.as_table();
  if (node.is_array_of_tables() && !node.as_array()->front().as_table()->is_inline()) {
    int number = 0;
    for (const toml::node& item : *node.as_array()) {
      const std::string place = fmt::format("[{}]", number++);
      add(item, byName ? (*item.as_table())["name"].value_or(place) : place);
    }
    return;
  }
  const bool isOpen = table != nullptr && !table->is_inline();
  const toml::source_region& place = node.source();
  // The table that a dotted key implies starts on that key's line, and gives way to it.
  if (!path.empty())
    found[place.begin.line - 1] = {path, (isOpen ? place.begin.line : place.end.line) - 1};
  if (!isOpen) return;
  for (const auto& [key, inner] : *table) add(inner, std::string(key.str()));
}

Statements statementsOf(std::string_view text, bool byName = true) {
  Statements found;
  addStatements(parseToml(text, "the project"), {}, byName, found);
  return found;
}

/// Where the string that opens at `at` ends.
size_t endOfString(std::string_view text, size_t at) {
  const char quote = text[at];
  const size_t width = text.substr(at, 3) == std::string(3, quote) ? 3 : 1;
  const std::string closing(width, quote);
  for (at += width; at < text.size() && text.substr(at, width) != closing; ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  // Quotes just before the closing three are part of the string.
  return std::min(text.size(), width == 1 ? at + 1 : text.find_first_not_of(quote, at));
}

/// The comments by their lines. The TOML library skips them.
std::map<size_t, std::string_view> commentsOf(std::string_view text) {
  std::map<size_t, std::string_view> comments;
  size_t line = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '"' || text[at] == '\'') end = endOfString(text, at);
    if (text[at] == '#') {
      end = std::min(text.find('\n', at), text.size());
      comments[line] = trimmed(text.substr(at, end - at));
    }
    line += std::count(text.begin() + at, text.begin() + end, '\n');
  }
  return comments;
}

}  // namespace

std::string withCommentsOf(std::string_view old, std::string_view fresh) {
  std::vector<std::string> lines = split(fresh, '\n');
  std::vector<std::string> above(lines.size());
  std::map<KeyPath, std::pair<size_t, size_t>> places;
  for (const bool byName : {true, false}) {
    for (const auto& [line, statement] : statementsOf(fresh, byName))
      places[statement.path] = {line, statement.lastLine};
  }

  const Statements statements = statementsOf(old);
  for (const auto& [line, comment] : commentsOf(old)) {
    auto owner = statements.upper_bound(line);
    const bool isInside = owner != statements.begin() && line <= std::prev(owner)->second.lastLine;
    if (isInside) --owner;
    KeyPath path = owner == statements.end() ? KeyPath() : owner->second.path;
    if (isInside && line == owner->second.lastLine && places.contains(path)) {
      lines[places[path].second] += fmt::format("  {}", comment);
      continue;
    }
    while (!path.empty() && !places.contains(path)) path.pop_back();
    const bool isHeading = !isInside && owner == statements.begin();
    const size_t target = path.empty() ? lines.size() - 1 : places[path].first;
    above[isHeading ? 0 : target] += fmt::format("{}\n", comment);
  }
  for (size_t line = 0; line < lines.size(); ++line) lines[line].insert(0, above[line]);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace ballast
