#include "core/base/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"

namespace ballast {

void Choice::select(std::string_view name) const {
  const std::string wanted = lowerCase(trimmed(name));
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (wanted == option.name || (!wanted.empty() && wanted == option.synonym)) {
      return set(static_cast<int>(names.size()));
    }
    names.push_back(option.name);
  }
  throw SettingError("", unknownName("choice", name, names));
}

void requireWithin(const std::string& key, double value, Range range, std::string_view unit) {
  if (range.contains(value)) return;
  throw SettingError(key, fmt::format("must be from {} to {}{}{}, not {}", range.low, range.high,
                                      unit.empty() ? "" : " ", unit, value));
}

void validate(const Fields& fields) {
  for (const Field& field : fields) {
    const auto check = [&](double value) {
      requireWithin(field.key, value, field.range, field.unit);
    };
    std::visit(
        Overloaded{[&](int* number) { check(*number); }, [&](double* number) { check(*number); },
                   [&]<class Number>(std::vector<Number>* list) {
                     for (const Number number : *list) check(number);
                   },
                   [&](Automatic number) {
                     if (*number.value) check(**number.value);
                   },
                   [](const auto& /*hasNoRange*/) {}},
        field.value);
  }
}

std::string quotedText(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else if (c == '\n') {
      result += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      result += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string valueText(const Field& field) {
  return std::visit(
      Overloaded{[](std::string* text) { return quotedText(*text); },
                 [](const Choice& chosen) { return quotedText(chosen.options[chosen.get()].name); },
                 [](Automatic number) {
                   return *number.value ? fmt::format("{}", **number.value) : quotedText("auto");
                 },
                 []<class Number>(std::vector<Number>* list) {
                   return fmt::format("[{}]", fmt::join(*list, ", "));
                 },
                 [](auto* scalar) { return fmt::format("{}", *scalar); }},
      field.value);
}

}  // namespace ballast
