#pragma once

#include "core/tasks/body_plan.h"

namespace ballast {

/// Reads a mechanism file's text. Throws InputError that names `source`, the line and the link.
BodyPlan readMechanism(std::string_view text, const std::string& source);

}  // namespace ballast
