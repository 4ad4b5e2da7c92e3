// The sink that stores nothing, and tells the leader which cells of a hypertable get rows.
#pragma once

#include "rows/row_recovery.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"

namespace parallel_copy {

class SurveySink final : public Sink {
public:
    // Far more than the lock table of any server has room for.
    static constexpr std::size_t max_cells = 100'000;

    SurveySink(SharedLoad& load, const Executor& executor, Outbox& leader);

    void load(const Chunk& chunk) override;
    void close() override { recovery_.close(); }

private:
    void read_rows();
    void note_row(const TupleTableSlot& row);

    const LoadPlan& plan_;
    ChunkQueue& chunks_;
    Outbox& leader_;
    RowProgram program_;
    RowRecovery recovery_;
    CellLocator locator_;
    HashTable<Cell> cells_;
    std::span<char> room_; // For a draft.
};

} // namespace parallel_copy
