#include "widgets/scene/scene_controls.h"

#include "widgets/figures/figure.h"

namespace ballast {
namespace {

constexpr std::array kSpeeds = {2.0, 1.0, 0.25, 0.05};

}  // namespace

ComboBox* makeSpeedChoice() {
  auto* choice = new ComboBox(QObject::tr("Speed"));
  QStringList speeds;
  for (const double speed : kSpeeds) speeds << numberText(speed) + "×";
  choice->setItems(speeds, 1);
  choice->setMinimumContentsLength(4);
  return choice;
}

double speedOf(const ComboBox& choice) { return kSpeeds[choice.currentIndex()]; }

SeedChoice::SeedChoice(Session& session) : ComboBox(QObject::tr("Seed")), session_(session) {
  setMinimumContentsLength(6);
  connect(this, &QComboBox::currentIndexChanged, this, [this](int repeat) {
    session_.select([&](Selection& selection) { selection.repeat = repeat; });
  });
}

void SeedChoice::refresh() {
  constexpr int kSeedsOffered = 100;
  QStringList seeds;
  for (int repeat = 0; repeat < std::min(session_.project().seeds, kSeedsOffered); ++repeat) {
    seeds << QObject::tr("Seed %1").arg(session_.results().seedOf(repeat));
  }
  setItems(seeds, session_.selection().repeat);
}

QString conditionText(const Task& task, const Condition& condition, Engine engine) {
  QStringList parts;
  for (size_t i = 0; i < condition.values.size(); ++i) {
    const Parameter& parameter = task.parameters()[i];
    if (condition.values[i] == parameter.nominal) continue;
    parts << QString("%1 %2 %3")
                 .arg(qt(parameter.label), QString::number(condition.values[i], 'g', 3),
                      qt(parameter.unit))
                 .trimmed();
  }
  if (condition.noise.observation > 0)
    parts << QObject::tr("Observation noise %1").arg(condition.noise.observation);
  if (condition.noise.action > 0)
    parts << QObject::tr("Action noise %1").arg(condition.noise.action);
  if (parts.isEmpty()) parts << QObject::tr("Nominal");
  parts << qt(optionOf(engine).label);
  return parts.join(" · ");
}

}  // namespace ballast
