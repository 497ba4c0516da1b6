#include "core/base/toml_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/overloaded.h"

namespace ballast {
namespace {

template <class Number>
Number readNumber(const toml::node& node, const Field& field) {
  if (!node.is_number()) throw SettingError("", "must be a number, without quotes");
  const double value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                         : node.as_floating_point()->get();
  requireWithin("", value, field.range, field.unit);
  if (std::is_integral_v<Number> && value != std::floor(value)) {
    throw SettingError("", fmt::format("must be a whole number, not {}", value));
  }
  return static_cast<Number>(value);
}

const std::string& readText(const toml::node& node) {
  if (!node.is_string()) throw SettingError("", "must be text in quotes");
  return node.as_string()->get();
}

void readValue(const toml::node& node, const Field& field) {
  std::visit(
      Overloaded{[&](bool* flag) {
                   if (!node.is_boolean()) throw SettingError("", "must be true or false");
                   *flag = node.as_boolean()->get();
                 },
                 [&](std::string* text) { *text = readText(node); },
                 [&](const Choice& chosen) { chosen.select(readText(node)); },
                 [&](Automatic number) {
                   number.value->reset();
                   if (node.value<std::string>() == "auto") return;
                   *number.value = readNumber<double>(node, field);
                 },
                 [&]<class Number>(std::vector<Number>* list) {
                   if (!node.is_array()) throw SettingError("", "must be a list in [ ]");
                   list->clear();
                   for (const toml::node& item : *node.as_array()) {
                     list->push_back(readNumber<Number>(item, field));
                   }
                 },
                 [&]<class Number>(Number* number) { *number = readNumber<Number>(node, field); }},
      field.value);
}

}  // namespace

toml::table parseToml(std::string_view text, const std::string& source) {
  try {
    return toml::parse(text, std::string_view(source));
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}: this is not valid TOML. {}", source,
                                 error.source().begin.line, error.description()));
  }
}

void checkFormat(const toml::table& root, int newest) {
  int format = newest;
  readField(root, {"format", "", &format, {1, 1e6}});
  if (format > newest) {
    throw SettingError("format", fmt::format("the file has format {}, from a newer Ballast; this "
                                             "one reads up to format {}",
                                             format, newest));
  }
}

void readField(const toml::table& table, const Field& field) {
  if (const toml::node* node = table.get(field.key)) {
    underKey(field.key, [&] { readValue(*node, field); });
  }
}

void readFields(const toml::table& table, const Fields& fields,
                const std::vector<std::string>& otherKeys) {
  std::vector<std::string> known;
  for (const Field& field : fields) known.push_back(field.key);
  known.insert(known.end(), otherKeys.begin(), otherKeys.end());
  for (const auto& [key, node] : table) {
    if (std::ranges::find(known, key.str()) == known.end()) {
      throw SettingError(std::string(key.str()), unknownName("key", key.str(), known));
    }
  }
  for (const Field& field : fields) readField(table, field);
}

void readTable(const toml::table& parent, const std::string& key,
               const std::function<void(const toml::table&)>& read) {
  const toml::node* node = parent.get(key);
  if (node == nullptr) return;
  if (!node->is_table()) throw SettingError(key, "must be a table, such as { key = value }");
  underKey(key, [&] { read(*node->as_table()); });
}

void readTables(const toml::table& parent, const std::string& key,
                const std::function<void(const toml::table&)>& read) {
  const toml::node* node = parent.get(key);
  if (node == nullptr) return;
  if (!node->is_array_of_tables()) {
    throw SettingError(key, fmt::format("each one starts with [[{}]], in double brackets", key));
  }
  int index = 0;
  for (const toml::node& item : *node->as_array()) {
    underKey(fmt::format("{}[{}]", key, index++), [&] { read(*item.as_table()); });
  }
}

InputError located(const SettingError& error, const toml::table& root, const std::string& source) {
  // A key that is missing has no line, so the table that lacks it stands in.
  for (std::string path = error.key(); !path.empty();) {
    if (const toml::node* node = root.at_path(path).node()) {
      const toml::source_region& origin = node->source();
      if (!origin.path)
        return InputError(fmt::format("{}, as overridden: {}", source, error.what()));
      return InputError(fmt::format("{}, line {}: {}", source, origin.begin.line, error.what()));
    }
    const size_t cut = path.find_last_of(".[");
    path.resize(cut == std::string::npos ? 0 : cut);
  }
  return InputError(fmt::format("{}: {}", source, error.what()));
}

std::string tomlText(const toml::node& node) {
  std::vector<std::string> parts;
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) parts.push_back(tomlText(item));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, item] : *table) {
      const bool bare =
          !key.empty() &&
          key.str().find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
      parts.push_back((bare ? std::string(key.str()) : quotedText(key.str())) + " = " +
                      tomlText(item));
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (node.is_string()) return quotedText(node.as_string()->get());
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  if (node.is_integer()) return fmt::format("{}", node.as_integer()->get());
  if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
  throw SettingError("", "no setting takes a date or a time");
}

std::vector<std::string> assignments(const Fields& fields, const Fields& defaults) {
  std::vector<std::string> lines;
  for (const Field& field : fields) {
    const std::string text = valueText(field);
    const auto twin = std::ranges::find(defaults, field.key, &Field::key);
    if (field.applies && (twin == defaults.end() || valueText(*twin) != text)) {
      lines.push_back(field.key + " = " + text);
    }
  }
  return lines;
}

}  // namespace ballast
