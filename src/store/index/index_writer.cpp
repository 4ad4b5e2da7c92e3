#include "store/index/index_writer.hpp"

#include "model/stages.hpp"

namespace parallel_copy {

IndexWriter::IndexWriter(const LoadPlan& plan, const SharedKeys& shared, EState* estate, int process)
    : plan_(plan), shared_(shared), estate_(estate), targets_(make_span<Target*>(plan.route.indexes.size())),
      sorter_(shared, process) {}

IndexWriter::Target& IndexWriter::target(uint32 number) {
    if (likely(targets_[number] != nullptr))
        return *targets_[number];

    MemoryContext outer = MemoryContextSwitchTo(context_);
    const IndexPlan& plan = plan_.route.indexes[number];
    auto* opened = make<Target>(Target{OpenIndex(plan.index)});
    if (plan.strategy == IndexStrategy::sorted)
        opened->keys = sorter_.add_index(opened->index.relation, number);
    else if (plan.strategy == IndexStrategy::gin)
        opened->gin = make<GinBatch>(opened->index.relation);
    MemoryContextSwitchTo(outer);
    return *(targets_[number] = opened);
}

void IndexWriter::add(const LeafPlan& leaf, Relation table, TupleTableSlot* row, uint64 line) {
    for (uint32 number = leaf.indexes.first; number < leaf.indexes.end; number++) {
        IndexStrategy strategy = plan_.route.indexes[number].strategy;
        if (strategy == IndexStrategy::leader || strategy == IndexStrategy::rebuild)
            continue;
        Target& to = target(number);
        IndexValues key;
        if (!to.index.compute_key(row, estate_, key))
            continue;

        if (to.gin != nullptr) {
            std::size_t before = to.gin->bytes_in_use();
            to.gin->add(key, &row->tts_tid);
            gin_bytes_ += to.gin->bytes_in_use() - before;
        } else if (to.keys == nullptr ||
                   !sorter_.add(*to.keys, to.index.relation, key, &row->tts_tid, line)) {
            // For a key that is too large, this raises the server's error.
            to.index.insert(key, &row->tts_tid, table,
                            to.index.info->ii_Unique ? UNIQUE_CHECK_YES : UNIQUE_CHECK_NO);
        }
    }
}

void IndexWriter::limit_memory() {
    if (bytes_in_use() >= shared_.memory_share())
        write_out();
}

void IndexWriter::make_room_for_chunk() {
    std::size_t share = shared_.memory_share();
    std::size_t growth = bytes_in_use() - std::min(bytes_in_use(), bytes_before_chunk_);
    // Memory is taken a block at a time, so some chunks show little growth.
    std::size_t headroom = std::min(2 * (growth + Arena::block_size), share / 8);
    if (bytes_in_use() + headroom >= share)
        write_out();
    bytes_before_chunk_ = bytes_in_use();
}

void IndexWriter::write_out() {
    if (gin_bytes_ > sorter_.bytes_in_use())
        flush_gin();
    else
        in_stage(Stage::index_sort, [&] { sorter_.spill(); });
}

void IndexWriter::flush_gin() {
    in_stage(Stage::index_merge, [&] {
        for (const Target* open : targets_) {
            if (open != nullptr && open->gin != nullptr)
                open->gin->flush();
        }
    });
    gin_bytes_ = 0;
}

void IndexWriter::drain(bool failed) {
    if (!failed)
        flush_gin();
    if (plan_.route.has_index(IndexStrategy::sorted))
        in_stage(Stage::index_sort, [&] { sorter_.close(); });
}

void IndexWriter::close() {
    for (const Target* open : targets_) {
        if (open != nullptr)
            open->index.close();
    }
}

} // namespace parallel_copy
