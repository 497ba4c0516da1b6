#include "core/learn/advantage.h"

namespace ballast {

std::vector<double> advantagesOf(std::span<const RobustRollout::Step> steps, int episodes,
                                 double gamma, double lambda) {
  std::vector<double> advantages(steps.size());
  for (size_t t = steps.size(); t-- > 0;) {
    const size_t next = t + episodes;
    const double later = steps[t].ended || next >= steps.size() ? 0 : advantages[next];
    advantages[t] = steps[t].backup - steps[t].value + gamma * lambda * later;
  }
  return advantages;
}

}  // namespace ballast
