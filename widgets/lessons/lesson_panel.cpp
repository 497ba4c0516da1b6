#include "widgets/lessons/lesson_panel.h"

#include <QAbstractTextDocumentLayout>
#include <QEvent>
#include <QFileInfo>
#include <QRadioButton>
#include <QRegularExpression>
#include <QTextBlock>

#include "core/base/error.h"
#include "widgets/lessons/formula.h"
#include "widgets/style/theme.h"

namespace ballast {
namespace {

/// From Unicode's private use area. It holds a formula's place while the Markdown is read.
constexpr QChar kFormulaMark(0xe000);

}  // namespace

LessonPanel::LessonPanel() {
  setProperty("role", "card");
  setObjectName("Lesson");
  text_->setFrameShape(QFrame::NoFrame);
  text_->setOpenLinks(false);
  // The strip is as tall as its step, so that the workbench keeps the rest. A long step scrolls.
  connect(text_->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged,
          this, [this](QSizeF size) {
            text_->setFixedHeight(std::min(qCeil(size.height()), window()->height() / 4));
          });
  text_->setAccessibleName(tr("Lesson"));
  back_->setObjectName("lessonBack");
  next_->setObjectName("lessonNext");
  nextLesson_->setObjectName("nextLesson");
  nextLesson_->setShortcut(QKeySequence("Alt+N"));
  back_->setShortcut(QKeySequence("Alt+Left"));
  next_->setShortcut(QKeySequence("Alt+Right"));
  QToolButton* close = makeIconButton("close", tr("Leave the lesson"));
  auto* header = makeLayout<QHBoxLayout>(nullptr, 0, 8);
  header->addWidget(title_);
  header->addWidget(position_, 1);
  for (QPushButton* button : {nextLesson_, present_, back_, next_}) {
    button->setProperty("role", "small");
    header->addWidget(button);
  }
  header->addWidget(close);
  auto* body = makeLayout<QHBoxLayout>(nullptr, 0, 24);
  body->addWidget(text_, 1, Qt::AlignTop);
  body->addWidget(answers_);
  makeLayout<QVBoxLayout>(answers_, 4, 6);
  auto* layout = makeLayout<QVBoxLayout>(this, 0, 0);
  layout->setContentsMargins(12, 6, 8, 4);
  layout->addLayout(header);
  layout->addLayout(body, 1);
  connect(back_, &QPushButton::clicked, this, [this] { showStep(step_ - 1); });
  connect(next_, &QPushButton::clicked, this, [this] { showStep(step_ + 1); });
  connect(nextLesson_, &QPushButton::clicked, this, &LessonPanel::nextLessonWanted);
  connect(present_, &QPushButton::clicked, this, &LessonPanel::presentationWanted);
  connect(close, &QToolButton::clicked, this, &LessonPanel::closed);
}

void LessonPanel::start(Lesson lesson) {
  lesson_ = std::move(lesson);
  predicted_ = -1;
  title_->setFullText(lesson_.title);
  text_->setSearchPaths({QFileInfo(lesson_.file).path()});
  showStep(0);
  next_->setFocus();
}

void LessonPanel::present() {
  present_->hide();
  typeSize_ = 16;
  showStep(step_);
}

void LessonPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && !lesson_.steps.empty())
    showText(lesson_.steps[step_].markdown);
}

int LessonPanel::predictionStep() const {
  const auto asks = std::ranges::find_if(
      lesson_.steps, [](const Lesson::Step& step) { return !step.answers.isEmpty(); });
  return static_cast<int>(asks - lesson_.steps.begin());
}

void LessonPanel::showStep(int step) {
  const int count = static_cast<int>(lesson_.steps.size());
  step_ = std::clamp(step, 0, count - 1);
  position_->setFullText(lesson_.steps[step_].heading +
                         tr(" (%1 of %2)").arg(step_ + 1).arg(count));
  back_->setEnabled(step_ > 0);
  next_->setEnabled(step_ + 1 < count);
  nextLesson_->setVisible(!next_->isEnabled() && !lesson_.nextFile().isEmpty());
  showText(lesson_.steps[step_].markdown);
  showAnswers();
  if (step_ == predictionStep() + 1) Q_EMIT controlWanted();
}

/// The choices at the step that asks, and two steps on, how the prediction fared.
void LessonPanel::showAnswers() {
  qDeleteAll(answers_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
  const int asked = predictionStep();
  const bool isJudged = predicted_ >= 0 && lesson_.steps[asked].rightAnswer >= 0;
  answers_->setVisible(step_ == asked || (step_ == asked + 2 && isJudged));
  if (answers_->isHidden()) return;
  const Lesson::Step& question = lesson_.steps[asked];
  const auto add = [&](QWidget* row) {
    row->setStyleSheet(QString("font-size: %1px").arg(typeSize_));
    answers_->layout()->addWidget(row);
  };
  answers_->layout()->setAlignment(Qt::AlignVCenter);
  if (step_ != asked) {
    add(makeLabel(
        predicted_ == question.rightAnswer ? tr("Your prediction held:") : tr("What happens:"),
        "heading"));
    return add(makeLabel(question.answers.value(question.rightAnswer)));
  }
  for (int i = 0; i < question.answers.size(); ++i) {
    auto* choice = new QRadioButton(asMenuText(question.answers[i]));
    choice->setChecked(i == predicted_);
    connect(choice, &QRadioButton::clicked, this, [this, i] { predicted_ = i; });
    add(choice);
  }
}

void LessonPanel::showText(QString markdown) {
  // As in Pandoc, so that "$5 or $10" and `$HOME` stay text: code is skipped, and a single $ has no
  // space inside it and no digit after it.
  static const QRegularExpression kFormula(
      R"(`[^`]*`(*SKIP)(*FAIL)|(?<!\\)(?|(\$\$)([^$]+)\$\$|(\$)(?!\s)([^$`]+)(?<![\s\\])\$(?!\d)))");
  QList<QRegularExpressionMatch> formulas;
  for (auto found = kFormula.globalMatch(markdown); found.hasNext();) formulas << found.next();
  QFont type = font();
  type.setPixelSize(typeSize_);
  text_->document()->setDefaultFont(type);
  text_->setMarkdown(markdown.replace(kFormula, kFormulaMark));

  QTextCursor all(text_->document());
  all.select(QTextCursor::Document);
  QTextBlockFormat spaced;
  spaced.setBottomMargin(0.3 * typeSize_);
  all.mergeBlockFormat(spaced);
  for (const QRegularExpressionMatch& formula : formulas) {
    QTextCursor cursor = text_->document()->find(kFormulaMark);
    if (cursor.isNull()) break;
    const bool display = formula.captured(1) == "$$";
    try {
      const QImage picture = typeset(formula.captured(2), (display ? 1.3 : 1.15) * typeSize_,
                                     Theme::current().text, display, devicePixelRatio());
      QTextImageFormat format;
      format.setName(QString("formula:%1").arg(picture.cacheKey()));
      format.setVerticalAlignment(QTextCharFormat::AlignMiddle);
      text_->document()->addResource(QTextDocument::ImageResource, format.name(), picture);
      cursor.insertImage(format);
    } catch (const InputError& error) {
      cursor.insertText(QString("[%1]").arg(error.what()));
    }
    QTextBlockFormat centred;
    centred.setAlignment(Qt::AlignHCenter);
    if (display) cursor.mergeBlockFormat(centred);
  }
}

}  // namespace ballast
