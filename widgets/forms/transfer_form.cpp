#include "widgets/forms/form.h"

namespace ballast {
namespace {

class TransferForm final : public Form {
 public:
  TransferForm(Session& session, int index) : Form(session) {
    add(makeFields([index](Project& project) {
      std::vector<Option> sweeps;
      for (const Sweep& sweep : project.sweeps) sweeps.push_back({sweep.name, sweep.name});
      Fields all = fields(project.transfers[index]);
      for (Field& field : std::span(all).first(2)) {
        std::string* name = std::get<std::string*>(field.value);
        field.value = Choice(
            sweeps, [name, &project] { return project.findSweep(*name); },
            [name, &project](int chosen) { *name = project.sweeps[chosen].name; });
      }
      return all;
    }));
    add(
        makeNote(tr("Compares each agent's mean on two sweeps. To test the move to another "
                    "simulator, give both the same grid, and run the second on Bullet.")));
  }
};

}  // namespace

Form* makeTransferForm(Session& session, int transfer) {
  return new TransferForm(session, transfer);
}

}  // namespace ballast
