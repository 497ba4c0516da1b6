#include "core/report/text_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::string fixed(double value, int decimals) {
  const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
  const bool isZero = digits.find_first_not_of("0.") == std::string::npos;
  return value < 0 && !isZero ? "−" + digits : digits;
}

int decimalsFor(double value) {
  return std::abs(value) >= 1000 ? 0 : (std::abs(value) >= 10 ? 1 : 2);
}

/// Users' names stay text: nothing in them can start a command, a comment or a new cell.
std::string escaped(std::string_view text) {
  static const std::vector<std::pair<std::string_view, std::string_view>> kSpellings = {
      {"\\", "\\textbackslash{}"},
      {"~", "\\textasciitilde{}"},
      {"^", "\\textasciicircum{}"},
      {"<", "\\textless{}"},
      {">", "\\textgreater{}"},
      {"|", "\\textbar{}"},
      {"&", "\\&"},
      {"%", "\\%"},
      {"$", "\\$"},
      {"#", "\\#"},
      {"_", "\\_"},
      {"{", "\\{"},
      {"}", "\\}"},
      {"[", "{[}"},
      {"*", "{*}"},
      {"--", "-{}-"},
      {"\"", "\\texttt{\\char34}"},
      {"`", "\\`{}"},
      {"−", "$-$"},
      {"±", "$\\pm$"},
      {"×", "$\\times$"},
      {"→", "$\\rightarrow$"},
      {"σ", "$\\sigma$"},
      {"γ", "$\\gamma$"},
      {"λ", "$\\lambda$"},
      {"ε", "$\\varepsilon$"},
      {"α", "$\\alpha$"},
      {"β", "$\\beta$"},
      {"μ", "$\\mu$"},
      {"τ", "$\\tau$"}};
  std::string latex;
  while (!text.empty()) {
    const auto special = std::ranges::find_if(
        kSpellings, [&](const auto& pair) { return text.starts_with(pair.first); });
    if (special != kSpellings.end()) {
      latex += special->second;
    } else {
      latex += static_cast<unsigned char>(text.front()) < ' ' ? ' ' : text.front();
    }
    text.remove_prefix(special != kSpellings.end() ? special->first.size() : 1);
  }
  return latex;
}

std::string latexRow(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = escaped(cell);
  return fmt::format("    {} \\\\\n", fmt::join(cells, " & "));
}

}  // namespace

std::string toLatex(const TextTable& table) {
  std::string body;
  for (const auto& row : table.rows) body += latexRow(row);
  // The box shrinks a table that is wider than the text, and leaves a narrower one alone.
  return fmt::format(
      "% Needs \\usepackage{{booktabs,graphicx}}.\n\\begin{{table}}[htbp]\n  \\centering\n"
      "  \\caption{{{}. {}}}\n"
      "  \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n"
      "  \\begin{{tabular}}{{l{}}}\n    \\toprule\n{}    \\midrule\n{}    \\bottomrule\n"
      "  \\end{{tabular}}}}\n\\end{{table}}\n",
      escaped(table.title), escaped(table.caption), std::string(table.header.size() - 1, 'r'),
      latexRow(table.header), body);
}

std::string returnText(double value) { return fixed(value, decimalsFor(value)); }

std::string ratioText(std::optional<double> value) {
  return value ? fixed(*value, 2) : "undefined";
}

std::string estimateText(const Estimate& estimate) {
  if (!estimate.interval) return returnText(estimate.mean);
  const double reach = estimate.interval->high - estimate.mean;
  const int decimals = decimalsFor(std::max(std::abs(estimate.mean), reach));
  return fixed(estimate.mean, decimals) + " ± " + fixed(reach, decimals);
}

void appendEstimate(std::vector<Entry>& row, const std::optional<Estimate>& estimate) {
  const size_t first = row.size();
  row.resize(first + 3);
  if (!estimate) return;
  row[first] = estimate->mean;
  if (!estimate->interval) return;
  row[first + 1] = estimate->interval->low;
  row[first + 2] = estimate->interval->high;
}

}  // namespace ballast
