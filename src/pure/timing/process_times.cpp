#include "pure/timing/process_times.hpp"

#include <algorithm>
#include <functional>

#include "pure/base/no_server.hpp"

namespace parallel_copy {

std::uint64_t ProcessTimes::waiting() const {
    return std::accumulate(stages.begin() + static_cast<int>(Stage::input_wait), stages.end(),
                           std::uint64_t{0});
}

ProcessTimes& ProcessTimes::operator+=(const ProcessTimes& other) {
    std::transform(stages.begin(), stages.end(), other.stages.begin(), stages.begin(), std::plus());
    cpu += other.cpu;
    return *this;
}

ProcessTimes ProcessTimes::since(const ProcessTimes& start) const {
    ProcessTimes difference{.cpu = cpu - start.cpu};
    std::transform(stages.begin(), stages.end(), start.stages.begin(), difference.stages.begin(),
                   std::minus());
    return difference;
}

} // namespace parallel_copy
