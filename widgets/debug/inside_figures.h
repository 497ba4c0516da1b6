#pragma once

#include "widgets/debug/debugger.h"
#include "widgets/figures/figure.h"

// The policy over the debugger's two state variables, at its cursor. Each needs a recording, and is
// null where there is nothing to show.
namespace ballast {

/// The other state variables stay as they are at the cursor.
std::shared_ptr<Figure> actionMap(const Debugger& debugger, int motor);
std::shared_ptr<Figure> valueMap(const Debugger& debugger);

/// Where the step at the cursor would lead on each of the agent's models, and which nature picks.
std::shared_ptr<Figure> fanFigure(const Debugger& debugger);

}  // namespace ballast
