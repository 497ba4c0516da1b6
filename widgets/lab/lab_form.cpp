#include "widgets/lab/lab_form.h"

#include <QButtonGroup>
#include <QPushButton>

namespace ballast {

LabForm::LabForm(Session& session) : Form(session) {
  add(makeFields([](Project& project) { return fields(project.lab); },
                 [](const Project& /*before*/, Project& after) {
                   Ambiguity& ambiguity = after.lab.ambiguity;
                   if (ambiguity.kind != SetKind::L1)
                     ambiguity.rectangular = Rectangularity::StateAction;
                 }));
  QWidget* gridTools = makeGridTools();
  add(gridTools);

  addHeading(tr("Experiment"));
  QStringList names;
  for (const Option& option : options(Experiment())) names << qt(option.label);
  experiment_->setItems(names, 0);
  add(experiment_);
  QWidget* sampling = makeFields([](Project& project) { return fields(project.lab.data); });
  QWidget* learning = makeFields([](Project& project) { return fields(project.lab.learning); });
  add(sampling);
  add(learning);
  onRefresh([=, this] {
    gridTools->setHidden(lab().problem != ProblemKind::Grid);
    sampling->setHidden(experiment() != Experiment::FromData);
    learning->setHidden(experiment() != Experiment::ModelFree);
  });
  connect(experiment_, &QComboBox::currentIndexChanged, this, [this] {
    refresh();
    Q_EMIT experimentChosen();
  });
}

QWidget* LabForm::makeGridTools() {
  using enum GridWorld::Tile;
  const std::vector<std::pair<QString, std::optional<GridWorld::Tile>>> brushes = {
      {tr("Select"), {}}, {tr("Floor"), kFloor}, {tr("Wall"), kWall},  {tr("Cliff"), kCliff},
      {tr("Ice"), kIce},  {tr("Goal"), kGoal},   {tr("Start"), kStart}};
  auto* tools = new QWidget;
  auto* buttons = makeLayout<QGridLayout>(nullptr, 0, 4);
  auto* group = new QButtonGroup(tools);
  for (const auto& entry : brushes) {
    auto* button = new QPushButton(entry.first);
    button->setObjectName(entry.first);
    button->setProperty("role", "tool");
    button->setCheckable(true);
    button->setChecked(!entry.second);
    connect(button, &QPushButton::clicked, this, [this, tile = entry.second] { brush_ = tile; });
    buttons->addWidget(button, buttons->count() / 4, buttons->count() % 4);
    group->addButton(button);
  }
  auto* layout = makeLayout<QVBoxLayout>(tools, 0, 4);
  layout->setContentsMargins(0, 8, 0, 0);
  layout->addWidget(makeLabel(tr("Paint the grid"), "heading"));
  layout->addLayout(buttons);
  layout->addWidget(makeSizeFields());
  layout->addWidget(makeFields([](Project& project) { return fields(project.lab.grid); }));
  return tools;
}

QWidget* LabForm::makeSizeFields() {
  return makeFields(
      [this](Project& project) -> Fields {
        constexpr Range kSides = {2, GridWorld::kLargestSide};
        size_ = {project.lab.grid.width(), project.lab.grid.height()};
        return {{"columns", "Columns", &size_.rwidth(), kSides},
                {"rows", "Rows", &size_.rheight(), kSides}};
      },
      [this](const Project& /*before*/, Project& after) {
        after.lab.grid.resize(size_.width(), size_.height());
      });
}

}  // namespace ballast
