#pragma once

#include <QFrame>
#include <QPushButton>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "widgets/lessons/lesson.h"
#include "widgets/style/controls.h"

namespace ballast {

/// One step of a lesson at a time, in a strip above the workbench.
class LessonPanel : public QFrame {
  Q_OBJECT

 public:
  LessonPanel();

  void start(Lesson lesson);
  const Lesson& lesson() const { return lesson_; }
  void showStep(int step);
  /// Without the buttons that only the workbench needs, and in larger type.
  void present();

 Q_SIGNALS:
  /// The student has predicted, and should now move the lesson's control.
  void controlWanted();
  void presentationWanted();
  void nextLessonWanted();
  void resized();
  void closed();

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { Q_EMIT resized(); }

 private:
  void showText(QString markdown);
  void showAnswers();
  int predictionStep() const;

  Lesson lesson_;
  int step_ = 0;
  int predicted_ = -1;
  int typeSize_ = 14;
  ElidedLabel* title_ = new ElidedLabel("title");
  ElidedLabel* position_ = new ElidedLabel("muted");
  QTextBrowser* text_ = new QTextBrowser;
  QWidget* answers_ = new QWidget;
  QPushButton* present_ = new QPushButton(tr("Present"));
  QPushButton* back_ = new QPushButton(tr("Back"));
  QPushButton* next_ = new QPushButton(tr("Next"));
  QPushButton* nextLesson_ = new QPushButton(tr("Next lesson"));
};

}  // namespace ballast
