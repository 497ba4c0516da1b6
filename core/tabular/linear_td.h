#pragma once

#include "core/base/rows.h"
#include "core/tabular/model_free.h"

// Linear approximation, V = features . theta. States are drawn evenly from the non-terminal ones,
// and actions from the task's policy. With f and f' the features before and after a step:
//
//     d = r + gamma k(V) + gamma f' . theta - f . theta
//     MSRPBE(theta) = E[d f]' inverse(E[f f']) E[d f]
namespace ballast {

/// One row for each state; a terminal state's is zero.
using Features = Rows<double>;

/// Sorts the states by their plain value under the policy, and gives each equal share of them a
/// feature.
Features groupedFeatures(const LearningTask& task);

/// The mean squared robust projected Bellman error. If asked, it also writes its gradient.
double msrpbe(const LearningTask& task, const Features& features, Numbers theta,
              std::span<double> gradient = {});

/// The values at which the MSRPBE is zero, if there are any.
std::optional<std::vector<double>> linearFixedPoint(const LearningTask& task,
                                                    const Features& features);

/// Robust GTD2 or TDC. In expectation, both step down the MSRPBE.
LearningRun learnLinear(const LearningTask& task, const Features& features, uint32_t seed,
                        const std::stop_token& stop = {});

}  // namespace ballast
