#include "widgets/forms/form.h"

namespace ballast {
namespace {

class VaryForm final : public Form {
 public:
  VaryForm(Session& session, int index) : Form(session) {
    add(makeFields([index](Project& project) { return fields(project.study[index]); }));
    QLabel* note = makeNote({});
    add(note);
    onRefresh([this, note] {
      note->setText(tr("Every agent is trained once for each value that makes a difference to it. "
                       "That makes %1 "
                       "set-ups, with %2 seeds each. The Study page compares them.")
                        .arg(this->session().results().listed().size())
                        .arg(document().project().seeds));
    });
  }
};

}  // namespace

Form* makeVaryForm(Session& session, int vary) { return new VaryForm(session, vary); }

}  // namespace ballast
