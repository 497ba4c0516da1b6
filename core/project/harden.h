#pragma once

#include "core/project/results.h"

namespace ballast {

/// The names of the two sweeps that compare a hardened agent with its original.
std::string freshSweepName(const std::string& sweep);
constexpr std::string_view kFreshNominal = "nominal, fresh";

/// The project with a further agent, which trains on from the setup's policy over a range that
/// reaches every cell of the sweep where that failed, or only the given `cell`. It also gets two
/// sweeps on episodes that had no part in choosing the range. Throws InputError if there is nothing
/// to go by.
Project hardened(const Results& results, int setup, int sweep, std::optional<int> cell = {});

}  // namespace ballast
