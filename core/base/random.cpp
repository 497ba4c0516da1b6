#include "core/base/random.h"

#include <Random123/philox.h>

#include <boost/random/normal_distribution.hpp>

namespace ballast {

void Random::refill() {
  const auto block = r123::Philox4x32()({{counter_[0], counter_[1], counter_[2], counter_[3]}},
                                        {{key_[0], key_[1]}});
  block_ = {block[0], block[1], block[2], block[3]};
  ++counter_[0];
  used_ = 0;
}

double Random::normal() { return boost::random::normal_distribution<float>()(*this); }

}  // namespace ballast
