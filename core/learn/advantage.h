#pragma once

#include "core/rollout/robust_rollout.h"

namespace ballast {

/// Generalised advantage estimation (Schulman et al. 2016; equation 4.4 of the thesis):
///
///     A_t = delta_t + gamma lambda A_(t+1),   delta_t = backup_t - V(s_t)
///
/// The sum stops where an episode ends, however it ends. `steps` holds `episodes` steps that ran
/// side by side, then the next `episodes`, and so on.
std::vector<double> advantagesOf(std::span<const RobustRollout::Step> steps, int episodes,
                                 double gamma, double lambda);

}  // namespace ballast
