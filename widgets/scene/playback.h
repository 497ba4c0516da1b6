#pragma once

#include "core/evaluate/sweep.h"
#include "widgets/scene/stage.h"

namespace ballast {

/// Plays episodes one after another in real time, with the nominal system beside them as a ghost.
class Playback {
 public:
  /// What to play. Episodes take their conditions in turn.
  struct Programme {
    std::shared_ptr<const Task> task;
    Engine engine = Engine::Ode;
    std::vector<Condition> conditions = {};
    uint32_t seed = 1;
    int episodes = 1000;  ///< After this many it starts again, so a cell shows only scored ones.
    int firstEpisode = 0;
  };

  explicit Playback(Programme programme);
  ~Playback();

  /// Without a policy, the system waits at its start. A new one takes over in mid-episode.
  void setPolicy(std::shared_ptr<const Policy> policy);
  bool hasPolicy() const { return policy_ != nullptr; }
  void advance(double seconds);
  void stepOnce();
  void nextEpisode();

  const Task& task() const { return *programme_.task; }
  const Programme& programme() const { return programme_; }
  const Condition& condition() const;
  /// It has no ghost where the condition is the nominal one.
  Shot shot() const;
  /// The episode that is playing, as a batch of one.
  const Episodes& episode() const;

 private:
  class Run;
  void startEpisode();

  Programme programme_;
  Mechanism nominal_;
  std::shared_ptr<const Policy> policy_;
  std::unique_ptr<Run> run_;
  std::unique_ptr<Run> ghost_;
  int number_ = 0;
  double ahead_ = 0;   // seconds by which the simulation is ahead of the picture
  double rested_ = 0;  // seconds since the episode ended
};

}  // namespace ballast
