#include "widgets/forms/number_text.h"

#include <QLocale>
#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/text.h"

namespace ballast {

std::vector<double> parseNumbers(const QString& text) {
  // "1,2,3" and "0.5,1" are lists. "0,5" and "0,5; 1" could be meant either way.
  static const QRegularExpression kTightComma(R"(\d,\d)");
  static const QRegularExpression kOtherSeparator(R"([\s;])");
  static const QRegularExpression kSeparators(R"([\s;,\[\]]+)");
  static const QRegularExpression kSpaceBeforePercent(R"(\s+%)");
  const QString clean = text.trimmed().replace(u'−', '-').replace(kSpaceBeforePercent, "%");
  const bool surelyList =
      clean.contains('.') || (clean.count(',') > 1 && !clean.contains(kOtherSeparator));
  if (clean.contains(kTightComma) && !surelyList) {
    throw InputError("write decimals with a point, and put a space after a comma between numbers");
  }
  std::vector<double> numbers;
  for (const QString& word : clean.split(kSeparators, Qt::SkipEmptyParts)) {
    const bool percent = word.endsWith('%');
    const auto number = parseNumber(word.chopped(percent ? 1 : 0).toStdString());
    if (!number) throw InputError("\"" + word.toStdString() + "\" is not a number");
    numbers.push_back(*number / (percent ? 100 : 1));
  }
  return numbers;
}

double parseOneNumber(const QString& text) {
  const std::vector<double> numbers = parseNumbers(text);
  if (numbers.size() != 1) throw InputError("needs one number");
  return numbers.front();
}

QString numbersText(const std::vector<double>& numbers) {
  QStringList words;
  for (const double number : numbers)
    words << QString::number(number, 'f', QLocale::FloatingPointShortest);
  return words.join(", ");
}

}  // namespace ballast
