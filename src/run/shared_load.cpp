#include "run/shared_load.hpp"

#include "model/settings.hpp"
#include "server/machine.hpp"

namespace parallel_copy {

struct SharedLoad::Sizes {
    std::size_t plan_bytes;
    std::size_t leaves;
    std::size_t workers;
    std::size_t workers_at_once; // Those that can have a core at one time.
    bool leader_writes;          // And gets the rows in parcels.
    std::size_t slots;
    std::size_t draws_for_a_chunk;
    std::size_t ring_bytes;
    std::size_t lanes;

    std::size_t writers() const { return leader_writes ? 1 : workers; }
};

namespace {

dsm_segment* create_segment(std::size_t size) {
    auto add_hint = [](void* /*unused*/) {
        if (ERRCODE_TO_CATEGORY(geterrcode()) == ERRCODE_INSUFFICIENT_RESOURCES)
            errhint(
                "Make room in /dev/shm, set min_dynamic_shared_memory, or lower parallel_copy.chunk_size.");
    };
    ErrorContextCallback callback{error_context_stack, add_hint, nullptr};
    error_context_stack = &callback;
    dsm_segment* segment = dsm_create(size, 0);
    error_context_stack = callback.previous;
    return segment;
}

std::size_t ring_size(std::size_t workers, std::size_t slots, ChunkLimits limits,
                      std::optional<uint64> input_size) {
    // Several large rows should fit, but shared memory is often small in a container.
    constexpr std::size_t least_ring = std::size_t{8} * 1024 * 1024;
    constexpr std::size_t ample_ring = 4 * least_ring;
    std::size_t ring = std::clamp(slots * limits.bytes, least_ring, ample_ring);
    ring = std::max(ring, std::min<std::size_t>((workers + 2) * limits.bytes, MaxAllocSize / 2));
    ring = std::min<uint64>(ring, 4 * input_size.value_or(ring));
    return std::max(ring, limits.min_ring_size());
}

} // namespace

SharedLoad::SharedLoad(SharedLayout& layout, const Sizes& sizes)
    : sizes_(layout.take_one<Sizes>()), plan_bytes_(layout.take<char>(sizes.plan_bytes)),
      files(layout.take_one<SharedFileSet>()), crew(layout, sizes.workers),
      heaps(layout, sizes.leaves, sizes.writers(), std::min(sizes.writers(), sizes.workers_at_once)),
      keys(layout, sizes.writers(), std::min(sizes.writers(), sizes.workers_at_once), files),
      draws(layout, sizes.slots, sizes.draws_for_a_chunk),
      chunks(layout, sizes.slots, sizes.ring_bytes, files),
      parcels(layout, sizes.leader_writes ? sizes.workers : 0), lanes(layout, sizes.lanes, chunks, files) {}

SharedLoad& SharedLoad::create(const LoadPlan& plan, std::size_t workers, ChunkLimits limits,
                               std::optional<uint64> input_size) {
    std::span<const char> serialized = plan.serialize();
    std::size_t slots = 4 * workers + 8;
    // As for the number of workers, a limit of 0 says to act as on a machine with enough cores.
    const Sizes sizes{.plan_bytes = serialized.size(),
                      .leaves = plan.route.leaves.size(),
                      .workers = workers,
                      .workers_at_once =
                          settings->min_input_size > 0 ? std::min(workers, core_count()) : workers,
                      .leader_writes = plan.route.is_temporary || plan.route.workers_decode,
                      .slots = slots,
                      .draws_for_a_chunk = limits.rows * plan.route.draws.size(),
                      .ring_bytes = ring_size(workers, slots, limits, input_size),
                      .lanes = plan.input.packed_paths.empty() ? 0 : std::min(workers, Lanes::max_count)};

    SharedLayout layout = SharedLayout::measure();
    (void)SharedLoad(layout, sizes);
    dsm_segment* segment = create_segment(layout.size());
    layout = SharedLayout::set_up(dsm_segment_address(segment));
    SharedLoad& load = *make<SharedLoad>(layout, sizes);

    load.segment = segment;
    *load.sizes_ = sizes;
    SharedFileSetInit(load.files, segment);
    std::copy(serialized.begin(), serialized.end(), load.plan_bytes_.begin());
    load.plan = plan;
    return load;
}

SharedLoad& SharedLoad::attach(dsm_handle handle) {
    dsm_segment* segment = dsm_attach(handle);
    if (segment == nullptr)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("could not map the shared memory of the load"));
    SharedLayout layout = SharedLayout::find_in(dsm_segment_address(segment));
    SharedLoad& load = *make<SharedLoad>(layout, *static_cast<Sizes*>(dsm_segment_address(segment)));

    load.segment = segment;
    SharedFileSetAttach(load.files, segment);
    load.plan = LoadPlan::restore(load.plan_bytes_.data());
    return load;
}

} // namespace parallel_copy
