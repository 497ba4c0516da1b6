#include "core/jobs/cost.h"

namespace ballast {
namespace {

constexpr double kForwardPass = 45;  // of a 64 by 64 network

double stepCost(const Task& task, Engine engine) {
  const Mechanism model = task.nominalModel(engine);
  const double perJoint = engine == Engine::Ode ? 10 : 200;
  return 20 + perJoint * model.jointCount() * model.substeps * (model.groundFriction ? 3 : 1);
}

}  // namespace

double likelyCost(const Setup& setup, int sweep) {
  const Task& task = *setup.task;
  const Agent& agent = setup.agent;
  if (sweep == Piece::kBreakingPoints) {
    const BreakingSettings& search = setup.breaking.value();
    const double points = 50.0 * static_cast<double>(task.parameters().size()) + 240;
    return 0.7 * task.spec().maxSteps * points * search.episodes *
           (kForwardPass + stepCost(task, search.engine));
  }
  if (sweep != Piece::kTraining) {
    const Sweep& grid = setup.sweeps[sweep];
    // Most episodes of a sweep end early somewhere on the grid, and random ones sooner.
    const double steps = task.spec().maxSteps * (setup.hasTraining() ? 0.7 : 0.3);
    return steps * grid.cells() * grid.episodes * (kForwardPass + stepCost(task, grid.engine));
  }
  if (agent.source != Agent::Source::Trained) return 0;
  const bool branches = backupOf(agent.robustness.kind) != Backup::ObservedStep;
  const int tries = 1 + (branches ? agent.robustness.models : 0);
  const auto steps = static_cast<double>(agent.learner.totalSteps());
  const double stepping = steps * tries * stepCost(task, task.settings().engine);
  const ReplaySettings* replay = agent.learner.replay();
  if (replay == nullptr)
    return stepping + steps * kForwardPass * (tries + 5 * agent.learner.ppo.passes);

  // Forward passes for each replayed step: for its targets, and for learning from them.
  const MpoSettings& mpo = agent.learner.mpo;
  double passes = tries + 4;
  if (agent.learner.kind == Learner::Ddpg) passes = 2 * tries + 11;
  if (agent.learner.kind == Learner::Mpo)
    passes = (1 + mpo.targetSamples) * tries + 9 + 1.5 * mpo.samples;
  return stepping + kForwardPass * passes * replay->iterations * replay->updates * replay->batch;
}

}  // namespace ballast
