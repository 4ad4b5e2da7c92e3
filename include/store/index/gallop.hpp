// A search that is quick when its goal is near.
#pragma once

#include <algorithm>
#include <cstddef>

namespace parallel_copy {

// The first number from "low" up to "end" for which "holds" is false, or "end". It costs the logarithm of
// the distance, which is usually small.
template <class Predicate>
std::size_t gallop(std::size_t low, std::size_t end, Predicate holds) {
    std::size_t high = low;
    for (std::size_t step = 1; high < end && holds(high); step *= 2) {
        low = high + 1;
        high += step;
    }
    high = std::min(high, end);
    while (low < high) {
        std::size_t middle = low + (high - low) / 2;
        if (holds(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

} // namespace parallel_copy
