// Divides the sorted runs of one index by key, so that several processes can fill it without meeting.
#pragma once

#include "store/index/runs.hpp"

namespace parallel_copy {

// One of several ranges that hold about as many keys each. Equal keys are in the same range.
struct KeyRange {
    uint32 number;
    uint32 count;
};

// Returns the part of each run that is in the range. "files" are those of the runs, by process. Every process
// arrives at the same bounds.
Array<Run> cut_runs(std::span<const Run> runs, std::span<const SharedFile> files, const KeyOrder& order,
                    KeyRange range);

} // namespace parallel_copy
