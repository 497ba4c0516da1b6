#pragma once

#include "core/base/random.h"
#include "core/robust/distribution.h"

namespace ballast {

struct UncertainParameter {
  int index;  ///< Among the task's parameters.
  Density density;
};

/// Draws `count` equally likely models, each as a full list of parameter values.
///
/// The draws are a Latin hypercube: every parameter gets one value from each of `count` equally
/// likely slices. Where there are at most `count` combinations, as with lists of values or with no
/// spread, each is returned once instead.
std::vector<std::vector<double>> drawModels(const std::vector<UncertainParameter>& uncertain,
                                            const std::vector<double>& nominal, int count,
                                            Random random);

}  // namespace ballast
