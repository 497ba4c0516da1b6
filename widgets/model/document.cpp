#include "widgets/model/document.h"

#include "core/base/error.h"
#include "core/project/project_file.h"
#include "core/project/setups.h"

namespace ballast {

class Document::Edit final : public QUndoCommand {
 public:
  Edit(Document& document, const QString& description, Project after, int gesture)
      : QUndoCommand(description),
        document_(document),
        before_(document.project()),
        after_(std::move(after)),
        gesture_(gesture) {}

  void undo() override { document_.set(before_); }
  void redo() override { document_.set(after_); }
  int id() const override { return gesture_ > 0 ? gesture_ : -1; }
  bool mergeWith(const QUndoCommand* other) override {
    after_ = static_cast<const Edit*>(other)->after_;
    return true;
  }

 private:
  Document& document_;
  Project before_;
  Project after_;
  int gesture_;
};

void Document::set(const Project& project) {
  project_ = project;
  Q_EMIT changed();
}

void Document::reset(Project project, std::filesystem::path file) {
  Q_EMIT aboutToReset();
  file_ = std::move(file);
  project_ = std::move(project);
  undo_.clear();
  Q_EMIT changed();
}

void Document::saveAs(const std::filesystem::path& file) {
  saveProject(project_, file, file_);
  file_ = file;
  undo_.setClean();
}

bool Document::edit(const QString& description, const Change& change, int gesture) {
  Project after = project_;
  try {
    change(after);
    if (after == project_) return true;
    after.recordedVariants.clear();
    setupsOf(after);
  } catch (const InputError& error) {
    Q_EMIT refused(error.what());
    return false;
  }
  undo_.push(new Edit(*this, description, std::move(after), gesture));
  return true;
}

}  // namespace ballast
