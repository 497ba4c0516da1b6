#pragma once

#include "core/project/results.h"

namespace ballast {

/// One number for a setup and a seed, or nothing while that is missing.
using Measure = std::function<std::optional<double>(int setup, int repeat)>;
Measure gridMeanOn(const Results& results, int sweep);

/// The seeds that choose between an agent's variants come first, and are never reported: the best
/// of several noisy means is too good. A group with nothing to choose reports all its seeds.
int firstReportedSeed(const Results& results, int group);

/// The measure for each seed from `first` on that has it.
std::vector<double> sampleOf(const Results& results, const Measure& measure, int setup,
                             int first = 0);
/// The same for two measurements, over the seeds that have both.
std::array<std::vector<double>, 2> pairedSamples(const Results& results, const Measure& one,
                                                 int oneSetup, const Measure& other, int otherSetup,
                                                 int first);

/// The best of each learning agent's setups in the group, judged on the choosing seeds alone. An
/// agent is left out until those are complete.
std::vector<int> bestSetups(const Results& results, int group, const Measure& measure);

/// A setup's name without what its whole group shares.
std::string nameInGroup(const Results& results, int setup);
/// "spread 0.1": what sets it apart from the same agent's other setups in its group.
std::string choiceOf(const Results& results, int setup);
const Setup& firstOfGroup(const Results& results, int group);

/// "Chosen on seeds 1 to 3, and reported on seeds 4 to 10.", or nothing if there is no choice.
std::string selectionNote(const Results& results, int group);

}  // namespace ballast
