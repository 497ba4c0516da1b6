#include "widgets/forms/form.h"

namespace ballast {
namespace {

class SweepForm final : public Form {
 public:
  SweepForm(Session& session, int index) : Form(session), index_(index) {
    add(makeFields([index](Project& project) { return fields(project.sweeps[index]); },
                   [index](const Project& before, Project& after) {
                     for (Transfer& transfer : after.transfers) {
                       for (std::string* name : {&transfer.source, &transfer.target}) {
                         if (*name == before.sweeps[index].name) *name = after.sweeps[index].name;
                       }
                     }
                   }));
    addAxis(tr("Across"), false);
    addAxis(tr("Up"), true);
  }

 private:
  Axis* axisIn(Project& project, bool vertical) const {
    Sweep& sweep = project.sweeps[index_];
    if (!vertical) return &sweep.x;
    return sweep.y ? &*sweep.y : nullptr;
  }

  void addAxis(const QString& title, bool vertical) {
    addHeading(title);
    const Task task(document().project().task);
    std::vector<std::string> names = task.parameterNames();
    names.insert(names.end(), {std::string(kObservationNoise), std::string(kActionNoise)});
    QStringList labels;
    for (const std::string& name : names) labels << qt(quantityOf({name}, task).label);
    if (vertical) labels << tr("Nothing");

    auto* box = new ComboBox(title);
    addRow(tr("Varies"), box);
    const auto display = [=, this] {
      Project project = document().project();
      const Axis* axis = axisIn(project, vertical);
      const auto found =
          axis != nullptr ? std::ranges::find(names, quantityOf(*axis, task).name) : names.end();
      box->setItems(labels, static_cast<int>(found - names.begin()));
    };
    onRefresh(display);
    connect(box, &QComboBox::currentIndexChanged, this, [=, this](int chosen) {
      const bool accepted = document().edit(tr("Change an axis"), [&](Project& project) {
        Sweep& sweep = project.sweeps[index_];
        if (chosen == std::ssize(names)) return sweep.y.reset();
        (vertical ? sweep.y.emplace() : sweep.x) = thesisAxis(Task(project.task), names[chosen]);
      });
      if (!accepted) display();
    });

    Project project = document().project();
    if (axisIn(project, vertical) != nullptr) addPoints(vertical);
  }

  void addPoints(bool vertical) {
    add(makeFields([this, vertical](Project& project) -> Fields {
      Axis& axis = *axisIn(project, vertical);
      const Parameter quantity = quantityOf(axis, Task(project.task));
      return {{"points",
               axis.isNoise() ? "Sigmas" : titleOf({.label = "Values", .unit = quantity.unit}),
               &axis.points, quantity.valid, "", "The values to test, with commas between them."},
              {"relative",
               "As factors",
               &axis.relative,
               {},
               "",
               "Read the values as multiples of the nominal one.",
               quantity.nominal != 0}};
    }));
  }

  int index_;
};

}  // namespace

Form* makeSweepForm(Session& session, int sweep) { return new SweepForm(session, sweep); }

}  // namespace ballast
