#pragma once

#include <QString>
#include <vector>

namespace ballast {

/// Reads numbers as people type them: apart by spaces, semicolons or commas, with "%" for
/// hundredths. Throws InputError, also where a comma might be a decimal one.
std::vector<double> parseNumbers(const QString& text);
double parseOneNumber(const QString& text);

QString numbersText(const std::vector<double>& numbers);

}  // namespace ballast
