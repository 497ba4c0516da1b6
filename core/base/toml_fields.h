#pragma once

#include <toml++/toml.h>

#include "core/base/error.h"
#include "core/base/settings.h"

// Between settings and TOML. Errors are SettingErrors with keys relative to the table given.
namespace ballast {

/// Throws InputError, with the line, if `text` is not TOML. `source` names it in messages.
toml::table parseToml(std::string_view text, const std::string& source);

/// Refuses a file whose `format` is newer than `newest`.
void checkFormat(const toml::table& root, int newest);

/// Reads the fields that the table has. Any key that is neither a field nor in `otherKeys` is an
/// error.
void readFields(const toml::table& table, const Fields& fields,
                const std::vector<std::string>& otherKeys = {});
/// Reads one field, if the table has it.
void readField(const toml::table& table, const Field& field);

/// Calls `read` with the table under `key`, if there is one.
void readTable(const toml::table& parent, const std::string& key,
               const std::function<void(const toml::table&)>& read);
/// Calls `read` with each `[[key]]` table.
void readTables(const toml::table& parent, const std::string& key,
                const std::function<void(const toml::table&)>& read);

/// The error again, led by the file and the line that its key points to.
InputError located(const SettingError& error, const toml::table& root, const std::string& source);

/// Any value as TOML on one line, with numbers as short as they can be.
std::string tomlText(const toml::node& node);

/// "key = value" for each field that applies, leaving out those equal to their twin in `defaults`.
std::vector<std::string> assignments(const Fields& fields, const Fields& defaults = {});

}  // namespace ballast
