#include "core/base/random.h"

#include <bit>
#include <boost/random/normal_distribution.hpp>

namespace ballast {

// Philox 4x32-10 (Salmon et al., 2011), which joins the standard library in C++26.
void Random::refill() {
  const auto high = [](uint64_t product) { return static_cast<uint32_t>(product >> 32U); };
  // Two blocks take little longer than one, whose rounds each wait for the last.
  std::array blocks = {counter_, counter_};
  ++blocks[1][0];
  auto key = key_;
  for (int round = 0; round < 10; ++round) {
    for (auto& block : blocks) {
      const uint64_t first = uint64_t{0xD2511F53} * block[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * block[2];
      block = {high(second) ^ block[1] ^ key[0], static_cast<uint32_t>(second),
               high(first) ^ block[3] ^ key[1], static_cast<uint32_t>(first)};
    }
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  block_ = std::bit_cast<decltype(block_)>(blocks);
  counter_[0] += 2;
  used_ = 0;
}

double Random::normal() { return boost::random::normal_distribution<float>()(*this); }

}  // namespace ballast
