#pragma once

#include "widgets/debug/debugger.h"

// The Debug page's two panels of controls.
namespace ballast {

/// The episodes of the debugger's condition, worst first. Choosing one plays it.
QWidget* makeEpisodeList(Debugger& debugger);

/// Sliders for two parameters, pushes, and the choice of a ghost.
QWidget* makeHandsOnPanel(Debugger& debugger, Session& session);

}  // namespace ballast
