#pragma once

namespace ballast {

/// The fp32 multiply-add rate of one core in FLOP/s, with the widest vectors that it has.
double measurePeak();

}  // namespace ballast
