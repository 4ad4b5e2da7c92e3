#include "exchange/exchange.hpp"

namespace parallel_copy {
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

} // namespace

std::size_t Exchange::lay_out(uintptr_t base, const ExchangeSizes& sizes, bool construct) {
    uintptr_t next = base;
    auto take = [&]<class T>(std::type_identity<T>, std::size_t count) {
        next = TYPEALIGN(64, next);
        T* first = reinterpret_cast<T*>(next);
        next += count * sizeof(T);
        if constexpr (std::is_class_v<T>) {
            for (std::size_t i = 0; construct && i < count; i++)
                new (first + i) T;
        }
        return std::span<T>(first, count);
    };

    shared = take(std::type_identity<SharedLoad>(), 1).data();
    plan_bytes_ = take(std::type_identity<char>(), sizes.plan_bytes).data();
    leaves = take(std::type_identity<SharedLeaf>(), sizes.leaves);
    channels = take(std::type_identity<Channel>(), sizes.workers);
    worker_times = take(std::type_identity<ProcessTimes>(), sizes.workers);
    chunks = ChunkQueue(&shared->chunks, take(std::type_identity<ChunkSlot>(), sizes.slots));
    sequence_values_ = take(std::type_identity<int64>(), sizes.slots * sizes.sequence_values_per_slot);
    ring = take(std::type_identity<char>(), sizes.ring_bytes + input_padding).data();
    return next - base;
}

Exchange* Exchange::create(const LoadPlan& plan, ExchangeSizes sizes) {
    std::span<const char> serialized = plan.serialize();
    sizes.plan_bytes = serialized.size();
    sizes.leaves = plan.leaves.size();

    // Any aligned address will do for measuring.
    auto* exchange = make<Exchange>();
    exchange->segment = create_segment(exchange->lay_out(BLCKSZ, sizes, false));
    exchange->lay_out(reinterpret_cast<uintptr_t>(dsm_segment_address(exchange->segment)), sizes, true);

    exchange->shared->sizes = sizes;
    exchange->shared->leader.attach_listener();
    SharedFileSetInit(&exchange->shared->files, exchange->segment);
    std::memcpy(exchange->plan_bytes_, serialized.data(), serialized.size());
    exchange->plan = plan;
    return exchange;
}

Exchange* Exchange::attach(dsm_handle handle) {
    auto* exchange = make<Exchange>();
    exchange->segment = dsm_attach(handle);
    if (exchange->segment == nullptr)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("could not map the shared memory of the load"));

    void* base = dsm_segment_address(exchange->segment);
    exchange->lay_out(reinterpret_cast<uintptr_t>(base), static_cast<SharedLoad*>(base)->sizes, false);
    SharedFileSetAttach(&exchange->shared->files, exchange->segment);
    exchange->plan = LoadPlan::restore(exchange->plan_bytes_);
    return exchange;
}

std::span<int64> Exchange::sequence_values(uint64 chunk) const {
    std::size_t count = shared->sizes.sequence_values_per_slot;
    return sequence_values_.subspan(chunk % chunks.capacity() * count, count);
}

std::size_t Exchange::memory_share() const {
    constexpr std::size_t least = std::size_t{512} * 1024;
    std::size_t total = static_cast<std::size_t>(maintenance_work_mem) * 1024;
    return std::max(least, total / std::max<std::size_t>(shared->sizes.workers, 1));
}

} // namespace parallel_copy
