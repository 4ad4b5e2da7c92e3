// Makes the index entries of stored rows, for every index that is not left to the leader.
#pragma once

#include "model/load_plan.hpp"
#include "store/index/gin_batch.hpp"
#include "store/index/key_sorter.hpp"

namespace parallel_copy {

class IndexWriter {
public:
    IndexWriter(const LoadPlan& plan, const SharedKeys& shared, EState* estate, int process);

    // Uses the current memory context for what it needs only meanwhile.
    void add(const LeafPlan& leaf, Relation table, TupleTableSlot* row, uint64 line);

    // Writes out what is gathered, if it has outgrown this process's share of memory.
    void limit_memory();
    // Does so already if the next chunk would probably outgrow it. Chunks leave the ring in order, so a
    // process that sorts in the middle of one soon holds up all others.
    void make_room_for_chunk();

    // After a failure only the sorted keys are needed, to find an earlier violation.
    void drain(bool failed);
    void close();

private:
    struct Target {
        OpenIndex index;
        KeyList* keys = nullptr;
        GinBatch* gin = nullptr;
    };

    Target& target(uint32 number);
    std::size_t bytes_in_use() const { return gin_bytes_ + sorter_.bytes_in_use(); }
    void write_out();
    void flush_gin();

    const LoadPlan& plan_;
    const SharedKeys& shared_;
    EState* estate_;
    MemoryContext context_ = CurrentMemoryContext;
    std::span<Target*> targets_;
    KeySorter sorter_;
    std::size_t gin_bytes_ = 0;
    std::size_t bytes_before_chunk_ = 0;
};

} // namespace parallel_copy
