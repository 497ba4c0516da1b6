#include "core/exchange/script_code.h"

#include <algorithm>

namespace ballast {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordLetter(char c) {
  return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t tokenLength(std::string_view text) {
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  size_t end = 1;
  const auto continuesNumber = [&](char c) {
    return c == '.' || ((c == '-' || c == '+') && text[end - 1] == 'e');
  };
  while (isWordLetter(text[0]) && end < text.size() &&
         (isWordLetter(text[end]) || (isDigit(text[0]) && continuesNumber(text[end]))))
    ++end;
  return end;
}

/// Takes one statement from the front. It runs on over the lines while a bracket is open.
Tokens takeStatement(std::string_view& source) {
  Tokens tokens;
  for (int open = 0; !source.empty() && (source[0] != '\n' || open > 0);) {
    const std::string_view token = source.substr(0, tokenLength(source));
    source.remove_prefix(token.size());
    if (token == "(" || token == "[") ++open;
    if (token == ")" || token == "]") --open;
    if (token != " " && token != "\n") tokens.push_back(token);
  }
  source.remove_prefix(std::min<size_t>(1, source.size()));
  return tokens;
}

/// In `def name(a: Type, b: Type=default) -> Type:`, the names before a colon in the parentheses.
Tokens parametersOf(const Tokens& header) {
  Tokens names;
  for (size_t i = 3; i + 2 < header.size(); ++i) {
    if (header[i + 1] == ":" && (header[i - 1] == "(" || header[i - 1] == ","))
      names.push_back(header[i]);
  }
  return names;
}

}  // namespace

std::map<std::string_view, ScriptMethod> methodsOf(std::string_view source, std::string_view name) {
  std::map<std::string_view, ScriptMethod> methods;
  bool inClass = false;
  ScriptMethod* method = nullptr;
  while (!source.empty()) {
    const size_t indent = source.find_first_not_of(' ');
    const Tokens tokens = takeStatement(source);
    if (tokens.size() < 2 && indent < 4) continue;
    if (indent == 0) inClass = tokens[0] == "class" && tokens[1] == name;
    if (indent < 4) method = nullptr;
    if (inClass && indent == 2 && tokens[0] == "def") {
      method = &(methods[tokens[1]] = {parametersOf(tokens)});
    } else if (method != nullptr && !tokens.empty()) {
      method->statements.push_back(tokens);
    }
  }
  return methods;
}

}  // namespace ballast
