#include "widgets/lessons/lesson.h"

#include <QCollator>
#include <QDir>
#include <QRegularExpression>
#include <QTextStream>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/toml_fields.h"

namespace ballast {
namespace {

QStringList lessonsIn(const QDir& folder) {
  QStringList files;
  for (const QFileInfo& entry : folder.entryInfoList({"*.md"}, QDir::Files)) {
    if (QFile::exists(Lesson{entry.filePath()}.projectFile())) files << entry.absoluteFilePath();
  }
  QCollator byName(QLocale{QLocale::English});
  byName.setNumericMode(true);  // so that 10 follows 9
  std::ranges::sort(files, byName);
  return files;
}

void readSettings(const QString& text, Lesson& lesson) {
  const toml::table table = parseToml(text.toStdString(), lesson.file.toStdString());
  try {
    readFields(table, {{"summary", "", &lesson.summary},
                       {"page", "", &lesson.page},
                       {"select", "", &lesson.select},
                       {"open", "", &lesson.open},
                       {"control", "", &lesson.control},
                       {"views", "", &lesson.views}});
  } catch (const SettingError& error) {
    throw located(error, table, lesson.file.toStdString());
  }
}

void addText(const QString& line, Lesson& lesson) {
  if (lesson.steps.empty()) lesson.steps.push_back({QObject::tr("Introduction")});
  lesson.steps.back().markdown += line + '\n';
}

void readLine(const QString& line, Lesson& lesson) {
  // \h takes the no-break space too, which many keyboards type after a "#" or a "[".
  static const QRegularExpression kHeading(R"(^\h{0,3}(##?)\h+(.*))");
  static const QRegularExpression kAnswer(R"(^\h*[-*+]\h+\[(?:\h?|([xX]))\]\h+(.*))");
  const auto heading = kHeading.match(line);
  if (heading.captured(1) == "#" && lesson.title.isEmpty()) {
    lesson.title = heading.captured(2).trimmed();
  } else if (heading.captured(1) == "##") {
    lesson.steps.push_back({heading.captured(2).trimmed()});
  } else if (const auto answer = kAnswer.match(line); answer.hasMatch() && !lesson.steps.empty()) {
    Lesson::Step& step = lesson.steps.back();
    if (answer.hasCaptured(1)) step.rightAnswer = static_cast<int>(step.answers.size());
    step.answers << answer.captured(2).trimmed();
  } else if (!lesson.steps.empty() || !line.trimmed().isEmpty()) {
    addText(line, lesson);
  }
}

}  // namespace

QString Lesson::projectFile() const {
  const QFileInfo info(file);
  return info.dir().filePath(info.completeBaseName() + ".toml");
}

QString Lesson::nextFile() const {
  const QStringList all = lessonsIn(QFileInfo(file).dir());
  const qsizetype own = all.indexOf(QFileInfo(file).absoluteFilePath());
  return own < 0 ? QString() : all.value(own + 1);
}

Lesson loadLesson(const QString& file) {
  QFile source(file);
  if (!source.open(QFile::ReadOnly))
    throw InputError("cannot read " + file.toStdString() + ": " +
                     source.errorString().toStdString());
  if (source.size() > qint64{kMegabyte})
    throw InputError(file.toStdString() + " is larger than the limit of 1 MB");
  Lesson lesson = {file};
  const QString text = QTextStream(&source).readAll();
  if (text.contains(QChar::ReplacementCharacter))
    throw InputError(file.toStdString() + " is not UTF-8; save it as that");
  QStringList lines = text.split(QRegularExpression(R"(\R)"));
  const auto isFence = [](const QString& line) { return line.trimmed() == "+++"; };
  const auto first =
      std::ranges::find_if(lines, [](const QString& line) { return !line.trimmed().isEmpty(); });
  if (first != lines.end() && isFence(*first)) {
    const qsizetype end = std::find_if(first + 1, lines.end(), isFence) - lines.begin();
    first->clear();  // so that an error has the file's own line
    readSettings(lines.mid(0, end).join('\n'), lesson);
    lines = lines.mid(end + 1);
  }
  bool isCode = false;
  for (const QString& line : lines) {
    isCode = isCode != line.startsWith("```");
    isCode ? addText(line, lesson) : readLine(line, lesson);
  }
  if (lesson.title.isEmpty() || lesson.steps.empty()) {
    throw InputError(file.toStdString() +
                     " needs a title after \"# \", and steps that each start with \"## \"");
  }
  return lesson;
}

QStringList builtInLessons() { return lessonsIn(QDir(":/projects/lessons")); }

}  // namespace ballast
