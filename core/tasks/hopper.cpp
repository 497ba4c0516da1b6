// A torso on one leg with three motors, which hops forward (Erez, Tassa and Todorov 2011).
#include "core/tasks/catalog.h"
#include "core/tasks/goals.h"

namespace ballast {

std::unique_ptr<Rules> makeHopper(const TaskSettings& /*settings*/) {
  const auto driven = [](LinkPlan link) {
    link.motor = 100;
    link.damping = 1;
    link.rotorInertia = 0.1;
    return link;
  };
  return std::make_unique<PlannedRules>(BodyPlan{.title = "Hopper",
                                                 .goal = Goal::MoveForward,
                                                 .timeStep = 0.008,
                                                 .substeps = 4,
                                                 .steps = 1000,
                                                 .maxTilt = 20,
                                                 .links = {{.name = "torso",
                                                            .joint = Mount::Free,
                                                            .mass = 3.67,
                                                            .length = 0.4,
                                                            .direction = -90,
                                                            .pivot = 0.5,
                                                            .radius = 0.05,
                                                            .rotorInertia = 0.1},
                                                           driven({.name = "thigh",
                                                                   .parent = "torso",
                                                                   .mass = 4.06,
                                                                   .length = 0.45,
                                                                   .direction = -90,
                                                                   .radius = 0.05,
                                                                   .limits = {-150, 0}}),
                                                           driven({.name = "leg",
                                                                   .parent = "thigh",
                                                                   .mass = 2.78,
                                                                   .length = 0.5,
                                                                   .direction = -90,
                                                                   .radius = 0.04,
                                                                   .limits = {-150, 0}}),
                                                           driven({.name = "foot",
                                                                   .parent = "leg",
                                                                   .mass = 5.32,
                                                                   .length = 0.39,
                                                                   .pivot = 1.0 / 3,
                                                                   .radius = 0.06,
                                                                   .limits = {-45, 45}})}});
}

}  // namespace ballast
