#pragma once

#include "core/report/contenders.h"

// One number for how robust an agent is. Each sweep is normalised as
//
//     (agent - random) / (reference - random)
//
// where the reference is the task's, and so the same for all agents. The sweeps are averaged within
// their part, and the score is the mean of the parts that the project has.
namespace ballast {

enum class ScorePart { System, Noise, Transfer };
inline constexpr std::array kScoreParts = {ScorePart::System, ScorePart::Noise,
                                           ScorePart::Transfer};

/// Transfer on the engine that the setup did not train on; otherwise by what the sweep varies.
ScorePart partOf(const Setup& setup, int sweep);

/// The mean of the lowest tenth of the cells.
double worstTenth(const Scores& scores);

struct ScoreKind {
  std::optional<ScorePart> part = {};  ///< Empty for the mean of the parts.
  bool ofWorstTenth = false;           ///< For the agent and for random alike.
};

/// The score of a group's setups. It is missing until the seed has all its sweeps, without a random
/// baseline, and where random is not below the reference.
Measure robustnessScore(const Results& results, int group, ScoreKind kind = {});

/// For each learning agent, its best setup's scores on the reported seeds of each group. Agents
/// that still lack a group are left out.
std::map<int, Strata> scoresAcrossGroups(const Results& results);

}  // namespace ballast
