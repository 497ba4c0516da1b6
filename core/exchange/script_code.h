#pragma once

#include <map>
#include <string>
#include <vector>

// The Python text inside a TorchScript file, cut into methods, statements and tokens.
namespace ballast {

using Tokens = std::vector<std::string_view>;

struct ScriptMethod {
  Tokens parameters;
  std::vector<Tokens> statements;
};

/// The methods of the class `name` in `source`. The tokens refer to `source`.
std::map<std::string_view, ScriptMethod> methodsOf(std::string_view source, std::string_view name);

}  // namespace ballast
