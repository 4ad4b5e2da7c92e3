// The shared memory of a load, as one process sees it. Only the leader, the worker and their sinks know the
// whole: all else is handed its own part.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "exchange/crew.hpp"
#include "exchange/parcels.hpp"
#include "format/cutter.hpp"
#include "model/load_plan.hpp"
#include "rows/drawn_values.hpp"
#include "store/heap/shared_heaps.hpp"
#include "store/index/shared_keys.hpp"

namespace parallel_copy {

class SharedLoad {
    struct Sizes;

public:
    // "input_size" is as stored, if that is known.
    static SharedLoad& create(const LoadPlan& plan, std::size_t workers, ChunkLimits limits,
                              std::optional<uint64> input_size);
    static SharedLoad& attach(dsm_handle handle);
    void detach() const { dsm_detach(segment); }

    SharedLoad(SharedLayout& layout, const Sizes& sizes);

private:
    Sizes* sizes_; // First, so that a worker can find the rest.
    std::span<char> plan_bytes_;

public:
    dsm_segment* segment = nullptr;
    LoadPlan plan;
    SharedFileSet* files;
    CrewLinks crew;
    SharedHeaps heaps;
    SharedKeys keys;
    DrawnValues draws;
    ChunkQueue chunks;
    Parcels parcels;
    Lanes lanes;
};

} // namespace parallel_copy
