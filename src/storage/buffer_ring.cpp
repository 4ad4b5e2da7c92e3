#include "storage/buffer_ring.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy {

BufferRing::BufferRing(std::size_t processes) {
    const char* tuning = GetConfigOption("tune.rings", true, false);
    (void)processes;
    strategies_ = make_span<BufferAccessStrategy>(tuning != nullptr ? atoi(tuning) : 1);
    for (BufferAccessStrategy& strategy : strategies_)
        strategy = GetAccessStrategy(BAS_BULKWRITE);
}

} // namespace parallel_copy
