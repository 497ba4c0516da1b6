#include "core/tasks/task.h"

#include <algorithm>
#include <locale>

#include "core/base/error.h"
#include "core/physics/stepping.h"
#include "core/tasks/catalog.h"

namespace ballast {
namespace {

constexpr Range kFactorRange = {1e-3, 1e3};

void addRealityGap(const RealityGap& gap, Mechanism& model) {
  for (int i = 0; i < model.jointCount(); ++i) {
    Joint& joint = model.links[i].joint;
    if (joint.floating) continue;
    const double inertia = carriedInertia(model, i);
    joint.friction += gap.jointFriction * inertia;
    joint.damping += gap.jointDamping * inertia;
  }
}

}  // namespace

std::string labelFromName(std::string name) {
  std::ranges::replace(name, '_', ' ');
  if (!name.empty()) name[0] = std::toupper(name[0], std::locale::classic());
  return name;
}

Task::Task(TaskSettings settings) : settings_(std::move(settings)) {
  validate(fields(settings_));
  underKey("pid", [&] { validate(fields(settings_.pid)); });
  underKey("gap", [&] { validate(fields(settings_.gap)); });
  rules_ = makeRules(settings_);
  spec_ = rules_->spec();
  spec_.reference = settings_.reference.value_or(spec_.reference);
  spec_.success = settings_.success.value_or(spec_.success);
  ownParameters_ = spec_.parameters.size();

  const Mechanism plain = rules_->mechanism(nominalValues());
  for (int i = 0; i < plain.jointCount(); ++i) {
    if (plain.links[i].joint.motor > 0) motors_.push_back(i);
  }
  if (settings_.actions == Actions::Discrete && motors_.size() > 1) {
    throw SettingError("actions",
                       "discrete actions need a task with one motor; use continuous or position");
  }
  addSharedParameters(plain);

  for (const auto& entry : settings_.parameters) {
    underKey("parameters." + entry.first, [&] {
      Parameter& parameter = spec_.parameters[parameterIndex(entry.first)];
      requireWithin("", entry.second, parameter.valid, parameter.unit);
      parameter.nominal = entry.second;
    });
  }
}

void Task::addSharedParameters(const Mechanism& plain) {
  const auto add = [&](Parameter parameter, Setter setter) {
    spec_.parameters.push_back(std::move(parameter));
    setters_.push_back(std::move(setter));
  };
  if (!plain.horizontal) {
    add({"gravity", "Gravity", "m/s²", plain.gravity, {0, 1000}},
        [](Mechanism& model, double value) { model.gravity = value; });
  }
  add({"motor_strength", "Motor strength", "×", 1, {0, kFactorRange.high}},
      [](Mechanism& model, double value) {
        for (Link& link : model.links) link.joint.motor *= value;
      });
  if (plain.groundFriction) {
    add({"ground_friction", "Ground friction", "", *plain.groundFriction, {0, 100}},
        [](Mechanism& model, double value) { model.groundFriction = value; });
  }
  for (int i = 0; i < plain.jointCount(); ++i) {
    const Link& link = plain.links[i];
    if (link.joint.floating) continue;
    const std::string label = labelFromName(link.name);
    const bool hinge = link.joint.isHinge();
    add({link.name + "_friction",
         label + " friction",
         hinge ? "N m" : "N",
         link.joint.friction,
         {0, 1e4}},
        [i](Mechanism& model, double value) { model.links[i].joint.friction = value; });
    add({link.name + "_damping",
         label + " damping",
         hinge ? "N m s" : "N s/m",
         link.joint.damping,
         {0, 1e4}},
        [i](Mechanism& model, double value) { model.links[i].joint.damping = value; });
  }
  spec_.parameters.push_back({"all_masses", "All masses", "×", 1, kFactorRange});
  spec_.parameters.push_back({"all_lengths", "All lengths", "×", 1, kFactorRange});
}

ActionSpace Task::actionSpace() const {
  const bool discrete = settings_.actions == Actions::Discrete;
  return {discrete, static_cast<int>(discrete ? spec_.discreteCommands.size() : motors_.size())};
}

std::vector<std::string> Task::parameterNames() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters()) names.push_back(parameter.name);
  return names;
}

int Task::parameterIndex(std::string_view name) const {
  const auto found = std::ranges::find(parameters(), name, &Parameter::name);
  if (found != parameters().end()) return static_cast<int>(found - parameters().begin());
  if (name == "mass") return parameterIndex(spec_.massParameter);
  if (name == "length") return parameterIndex(spec_.lengthParameter);
  throw SettingError("", unknownName("parameter", name, parameterNames()));
}

ParameterValues Task::nominalValues() const {
  ParameterValues values;
  for (const Parameter& parameter : parameters()) values.push_back(parameter.nominal);
  return values;
}

Mechanism Task::model(const ParameterValues& values, Engine engine) const {
  const double allMasses = values[values.size() - 2];
  const double allLengths = values.back();
  ParameterValues own(values.data(), values.data() + ownParameters_);
  for (size_t i = 0; i < own.size(); ++i) {
    own[i] *= parameters()[i].kind == Parameter::Kind::Mass ? allMasses : allLengths;
  }
  Mechanism model = rules_->mechanism(own);
  for (size_t i = 0; i < setters_.size(); ++i) setters_[i](model, values[ownParameters_ + i]);
  for (Link& link : model.links) link.radius *= allLengths;

  if (engine == Engine::Bullet) {
    addRealityGap(settings_.gap, model);
    model.integrator = Integrator::SemiImplicitEuler;
    model.refines = true;
  }
  if (settings_.substeps > 0) {
    model.substeps = settings_.substeps;
    model.refines = false;
  }
  prepare(model);
  return model;
}

}  // namespace ballast
