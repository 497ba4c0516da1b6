#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// A setting is declared once: a member of a plain struct with its default, and one entry in that
// struct's `fields` list. Files, validation, `--set`, the forms and the reference page walk the
// list.
namespace ballast {

struct Range {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return value >= low && value <= high; }
  bool operator==(const Range&) const = default;
};

/// One value of a Choice: its name in files, and its label and explanation on screen.
struct Option {
  std::string name;
  std::string label;
  std::string help = {};
  std::string synonym = {};
};

/// An enum as a setting. The options are in the order of the enumerators.
struct Choice {
  Choice(std::vector<Option> allOptions, std::function<int()> getter,
         std::function<void(int)> setter)
      : options(std::move(allOptions)), get(std::move(getter)), set(std::move(setter)) {}
  template <class Enum>
  Choice(Enum& value, std::vector<Option> allOptions)
      : Choice(
            std::move(allOptions), [&value] { return static_cast<int>(value); },
            [&value](int index) { value = static_cast<Enum>(index); }) {}

  /// Sets the value by its name, in any letter case. Throws SettingError.
  void select(std::string_view name) const;

  std::vector<Option> options;
  std::function<int()> get;
  std::function<void(int)> set;
};

/// A number that follows other settings until the user sets it. Files write that as "auto".
struct Automatic {
  std::optional<double>* value;
  std::optional<double> otherwise = {};  ///< For display, where it is known.
};

struct Field {
  std::string key;
  std::string label;
  std::variant<int*, double*, bool*, std::string*, std::vector<int>*, std::vector<double>*, Choice,
               Automatic>
      value;
  Range range = {};  ///< For numbers, and for each number of a list.
  std::string unit = {};
  std::string help = {};
  bool applies = true;  ///< False while other settings leave this one without effect.
};
using Fields = std::vector<Field>;

/// Throws a SettingError for `key` unless `value` is inside `range`.
void requireWithin(const std::string& key, double value, Range range, std::string_view unit = {});

/// Throws a SettingError for the first field outside its range.
void validate(const Fields& fields);

/// The field's value as TOML.
std::string valueText(const Field& field);
std::string quotedText(std::string_view text);

/// The option that an enum value stands for. Each enum has an overload of `options`.
template <class Enum>
Option optionOf(Enum value) {
  return options(value)[static_cast<size_t>(value)];
}

template <class Enum>
Choice choice(Enum& value) {
  return {value, options(value)};
}

}  // namespace ballast
