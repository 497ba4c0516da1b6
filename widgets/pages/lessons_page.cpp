#include <QGridLayout>

#include "widgets/lessons/lesson.h"
#include "widgets/pages/page.h"
#include "widgets/views/dialogs.h"

namespace ballast {
namespace {

/// The lessons to choose from.
class LessonsPage final : public Page {
 public:
  LessonsPage(Session& session, const std::function<void(const QString&)>& start) : Page(session) {
    auto* own = new QPushButton(tr("Open a lesson…"));
    connect(own, &QPushButton::clicked, this, [this, start] {
      if (const auto file = askFileToOpen(this, tr("Open a lesson"), tr("Lesson (*.md)")))
        start(qt(*file));
    });
    addControl({}, own);
    auto* list = new QWidget;
    auto* grid = makeLayout<QGridLayout>(list, 0, 8);
    for (const QString& file : builtInLessons()) {
      const Lesson lesson = loadLesson(file);
      const int index = grid->count();
      auto* card = new QFrame;
      card->setProperty("role", "card");
      auto* begin = new QPushButton(tr("Start"));
      begin->setObjectName(QString("lesson%1").arg(index + 1));
      begin->setAccessibleName(tr("Start: %1").arg(lesson.title));
      connect(begin, &QPushButton::clicked, this, [start, file] { start(file); });
      auto* title = new ElidedLabel("large");
      title->setFullText(QString("%1. %2").arg(index + 1).arg(lesson.title));
      auto* inner = makeLayout<QGridLayout>(card, 14, 6);
      inner->addWidget(title, 0, 0, 1, 2, Qt::AlignBottom);
      inner->addWidget(makeNote(qt(lesson.summary)), 1, 0, Qt::AlignTop);
      inner->addWidget(begin, 1, 1, Qt::AlignTop);
      inner->setColumnStretch(0, 1);
      grid->addWidget(card, index / 2, index % 2);
      grid->setColumnStretch(index % 2, 1);
    }
    QScrollArea* scroll = makeScrollArea();
    showIn(scroll, list);
    setContent(scroll);
  }

  bool standsAlone() const override { return true; }

 private:
  void refresh() override {}
};

}  // namespace

Page* makeLessonsPage(Session& session, const std::function<void(const QString&)>& start) {
  return new LessonsPage(session, start);
}

}  // namespace ballast
