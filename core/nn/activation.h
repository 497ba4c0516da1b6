#pragma once

#include "core/base/settings.h"

namespace ballast {

/// What follows a hidden layer. Each is PyTorch's function of that name, with its defaults.
enum class Activation { Tanh, Relu, LeakyRelu, Elu, Gelu, Silu, Sigmoid, Softplus, Identity };

inline std::vector<Option> options(Activation /*tag*/) {
  return {{"tanh", "Tanh"},       {"relu", "ReLU"},         {"leaky-relu", "Leaky ReLU"},
          {"elu", "ELU"},         {"gelu", "GELU"},         {"silu", "SiLU"},
          {"sigmoid", "Sigmoid"}, {"softplus", "Softplus"}, {"identity", "None"}};
}

}  // namespace ballast
