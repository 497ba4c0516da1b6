#include "widgets/scene/playback.h"

namespace ballast {

class Playback::Run {
 public:
  Run(const Task& task, const Condition& condition, Engine engine)
      : world(task, condition, engine), episode(task, engine) {}

  void start(const EpisodeStart& how) {
    episode.add(how);
    remember();
  }

  void step(const Policy& policy) {
    remember();
    if (episode.finished(0)) return;
    policy.act(episode.observations(), episode.streams(), action_);
    episode.command(action_);
    episode.advance();
  }

  Moment moment(double back) const {
    return between(world.model(), episode.state(0), before_, back);
  }

  TestWorld world;
  Episodes episode;

 private:
  void remember() { before_.assign(episode.state(0).begin(), episode.state(0).end()); }

  std::vector<double> before_;
  Rows<float> action_;
};

Playback::Playback(Programme programme)
    : programme_(std::move(programme)), nominal_(task().nominalModel(programme_.engine)) {
  if (programme_.conditions.empty()) programme_.conditions = {{task().nominalValues()}};
  startEpisode();
}

Playback::~Playback() = default;

const Condition& Playback::condition() const {
  return programme_.conditions[number_ % programme_.conditions.size()];
}

const Episodes& Playback::episode() const { return run_->episode; }

void Playback::startEpisode() {
  ahead_ = rested_ = 0;
  run_ = std::make_unique<Run>(task(), condition(), programme_.engine);
  EpisodeStart start = run_->world.start(programme_.seed, programme_.firstEpisode + number_);
  run_->start(start);
  ghost_.reset();
  if (condition().values == task().nominalValues() && condition().noise == Noise{}) return;
  ghost_ = std::make_unique<Run>(task(), Condition{task().nominalValues()}, programme_.engine);
  start.model = &ghost_->world.model();
  start.noise = {};
  ghost_->start(start);
}

void Playback::nextEpisode() {
  number_ = (number_ + 1) % programme_.episodes;
  startEpisode();
}

void Playback::setPolicy(std::shared_ptr<const Policy> policy) {
  const bool changed = policy != policy_;
  policy_ = std::move(policy);
  // While an agent learns, there is no reason to dwell on its last failure.
  if (changed && episode().outcome(0).terminated) nextEpisode();
}

void Playback::stepOnce() {
  if (!policy_) return;
  if (episode().finished(0)) return nextEpisode();
  run_->step(*policy_);
  if (ghost_) ghost_->step(*policy_);
  ahead_ = 0;
}

void Playback::advance(double seconds) {
  constexpr double kRest = 0.9;  // long enough to see how the episode ended
  if (!policy_) return;
  double ahead = ahead_ - seconds;
  for (; ahead < 0 && !episode().finished(0); ahead += nominal_.timeStep) stepOnce();
  ahead_ = std::max(ahead, 0.0);
  if (ahead < 0 && (rested_ += seconds) > kRest) nextEpisode();
}

Shot Playback::shot() const {
  const double back = ahead_ / nominal_.timeStep;
  return {&task(), &nominal_, run_->moment(back),
          ghost_ ? std::optional(ghost_->moment(back)) : std::nullopt};
}

}  // namespace ballast
