#pragma once

#include "core/project/results.h"

namespace ballast {

/// Roughly how long a piece takes, in nanoseconds of one core. Only the proportions matter: they
/// weight a job's progress, so that its time left holds steady. `sweep` is a Piece's.
double likelyCost(const Setup& setup, int sweep);

}  // namespace ballast
