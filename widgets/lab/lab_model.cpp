#include "widgets/lab/lab_model.h"

#include <QPointer>

namespace ballast {
namespace {

/// Far finer than the picture shows.
double toleranceFor(const Mdp& mdp) { return 1e-7 * std::max(mdp.largestReward(), 1e-9); }

Solved::Side solveSide(const Bellman& bellman, std::optional<int> sweeps,
                       const Solved::Side* earlier, const std::stop_token& stop) {
  if (!sweeps) {
    // As a slider moves, the last solution is nearly right already.
    const Solution solution = solveInfiniteHorizon(
        bellman, earlier != nullptr ? earlier->solution : Solution::start(bellman.mdp()),
        {toleranceFor(bellman.mdp()), stop});
    return {solution, solution.values};
  }
  Solved::Side side = {solveFiniteHorizon(bellman, *sweeps - 1, stop)};
  side.laterValues = side.solution.values;
  if (*sweeps > 0) sweep(bellman, side.solution);
  return side;
}

/// Where the nominal action is just as good against nature, the robust policy shows it too. Then
/// each difference between the two pictures means something.
void breakTiesAlike(Solved& solved) {
  const Mdp& mdp = solved.problem->mdp;
  const Bellman bellman = solved.robustBellman();
  const TabularPolicy& nominal = solved.nominal.solution.policy;
  const double slack = 4 * toleranceFor(mdp);
  std::vector<double> worst;
  for (int state = 0; state < mdp.stateCount(); ++state) {
    const int pair = likeliestPair(mdp, nominal, state);
    if (pair < 0 || solved.robust.solution.policy[pair] == 1) continue;
    const int offset = mdp.firstOutcomeOfState(state);
    worst.resize(mdp.outcomeCountOfState(state));
    bellman.answer(state, solved.robust.laterValues, nominal, worst);
    const double value =
        dot(Numbers(worst).subspan(mdp.firstOutcome[pair] - offset, mdp.outcomeCount(pair)),
            bellman.returnsOf(mdp.firstOutcome[pair], mdp.firstOutcome[pair + 1],
                              solved.robust.laterValues));
    if (value < solved.robust.solution.values[state] - slack) continue;
    std::copy_n(&nominal[mdp.firstPair[state]], mdp.actionCount(state),
                &solved.robust.solution.policy[mdp.firstPair[state]]);
  }
}

Solved solve(const LabSettings& lab, std::optional<int> iteration, const Solved* last,
             const std::stop_token& stop) {
  if (last != nullptr && (last->settings.problem != lab.problem ||
                          last->settings.grid != lab.grid || last->settings.csv != lab.csv)) {
    last = nullptr;
  }
  Solved solved = {lab, iteration,
                   last != nullptr ? last->problem : std::make_shared<Problem>(problemOf(lab))};
  std::optional<int> sweeps = iteration;
  if (lab.horizon > 0) sweeps = std::min(iteration.value_or(lab.horizon), lab.horizon);
  const bool sameNominal = last != nullptr && last->settings.gamma == lab.gamma &&
                           last->settings.horizon == lab.horizon && last->iteration == iteration;
  solved.nominal = sameNominal
                       ? last->nominal
                       : solveSide({solved.problem->mdp, {}, lab.gamma}, sweeps, nullptr, stop);
  solved.robust = solveSide(solved.robustBellman(), sweeps,
                            sameNominal ? &last->robust : &solved.nominal, stop);
  breakTiesAlike(solved);
  return solved;
}

}  // namespace

bool LabModel::isCurrent() const {
  return solved_ && solved_->iteration == iteration_ && solved_->settings == session_.project().lab;
}

void LabModel::setIteration(std::optional<int> iteration) {
  iteration_ = iteration;
  update();
}

void LabModel::update() {
  if (solving_.isValid()) {
    // A quick solution may finish, so that dragging gives pictures; a slow one makes way.
    constexpr int kPatience = 200;
    if (solving_.elapsed() > kPatience) stop_.request_stop();
    return;
  }
  if (isCurrent()) return;
  solving_.start();
  stop_ = {};
  const auto result = std::make_shared<std::shared_ptr<const Solved>>();
  session_.background().run(
      [result, lab = session_.project().lab, iteration = iteration_, last = solved_,
       stop = stop_.get_token()] {
        *result = std::make_shared<Solved>(solve(lab, iteration, last.get(), stop));
      },
      [this, alive = QPointer(this), result](const QString& error) {
        if (alive == nullptr) return;
        solving_.invalidate();
        if (!*result && !stop_.stop_requested()) return Q_EMIT failed(error);
        if (*result) solved_ = *result;
        Q_EMIT changed();
        update();
      });
}

}  // namespace ballast
