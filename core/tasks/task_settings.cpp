#include "core/tasks/task_settings.h"

#include "core/physics/stepping.h"
#include "core/tasks/catalog.h"

namespace ballast {

std::vector<Option> options(Preset /*tag*/) {
  return {{"thesis", "Thesis", "The task as the source documents describe it."},
          {"gymnasium", "Gymnasium", "Exactly Gymnasium's -v1 task of that name."}};
}

std::vector<Option> options(Actions /*tag*/) {
  return {{"discrete", "Discrete", "Full force one way or the other."},
          {"continuous", "Continuous force", "Any force or torque up to the motor's.", "torque"},
          {"position", "Position control", "The policy gives a target, and a PID follows it."}};
}

Fields fields(RealityGap& gap) {
  return {
      {"joint_friction",
       "Joint friction",
       &gap.jointFriction,
       {0, 100},
       "m/s² or rad/s²",
       "The deceleration that dry friction gives each joint."},
      {"joint_damping",
       "Joint damping",
       &gap.jointDamping,
       {0, 100},
       "1/s",
       "The rate at which each joint loses its speed."},
      {"motor_lag",
       "Motor lag",
       &gap.motorLag,
       {0, 1},
       "s",
       "The time constant with which a motor follows its command."},
      {"action_delay",
       "Action delay",
       &gap.actionDelay,
       {0, 1},
       "s",
       "How long a command takes to reach the motor."},
  };
}

Fields fields(PidGains& gains) {
  return {
      {"proportional",
       "Proportional gain",
       &gains.proportional,
       {0, 1e4},
       "1/rad or 1/m",
       "Motor command for each unit of position error."},
      {"integral",
       "Integral gain",
       &gains.integral,
       {0, 1e4},
       "1/(rad s) or 1/(m s)",
       "Motor command for each unit of accumulated error."},
      {"derivative",
       "Derivative gain",
       &gains.derivative,
       {0, 1e4},
       "s/rad or s/m",
       "Motor command against each unit of speed."},
  };
}

Fields fields(TaskSettings& task) {
  return {
      {"preset",
       "Preset",
       choice(task.preset),
       {},
       "",
       "Whose version of the task to use.",
       hasGymnasiumPreset(task.name)},
      {"engine", "Train on", choice(task.engine), {}, "", "The simulator that training uses."},
      {"actions", "Actions", choice(task.actions), {}, "", "What the policy decides."},
      {"balance",
       "Balance above the line",
       &task.balance,
       {},
       "",
       "Acrobot only: +1 above the line and -1 below it, and the episode goes on.",
       task.name == "acrobot"},
      {"push_force",
       "Random pushes",
       &task.pushForce,
       {0, 1e6},
       "N",
       "The force of a push in a random direction. It lasts one step, in training and in sweeps."},
      {"push_rate",
       "Pushes a second",
       &task.pushRate,
       {0, 1000},
       "1/s",
       "How often a push comes, on average.",
       task.pushForce > 0},
      {"observation_noise", "Observation noise", &task.trainingNoise.observation, kNoiseRange, "",
       "Standard deviation of the noise on each observation in training, in its physical unit."},
      {"action_noise", "Action noise", &task.trainingNoise.action, kNoiseRange, "",
       "Standard deviation of the noise on each action in training; actions run from -1 to 1."},
      {"substeps",
       "Substeps",
       &task.substeps,
       {0, kMaxSubsteps},
       "",
       "Physics steps in one control step. 0 takes as many as the model and the preset need."},
      {"reference",
       "Reference return",
       Automatic{&task.reference},
       {-1e9, 1e9},
       "",
       "The return that counts as 1 in the robustness score. Automatic is about what a good policy "
       "earns on the nominal task."},
      {"success",
       "Success from",
       Automatic{&task.success},
       {-1e9, 1e9},
       "",
       "The return from which an episode counts as a success, for breaking points and hardening."},
  };
}

}  // namespace ballast
