// Collects rows for the extension that manages the table, and gives them to it in INSERT statements.
#pragma once

#include "model/error_position.hpp"
#include "rows/executor.hpp"
#include "settle/insert_text.hpp"
#include "settle/key_occurrences.hpp"
#include "settle/updated_columns.hpp"

extern "C" {
#include "utils/tuplestore.h"
}

namespace parallel_copy {

class HandedRows {
public:
    HandedRows(const LoadPlan& plan, const HandoverPlan& handover, const Executor& executor,
               ErrorPosition& position);

    // The row is at the current position. Its text is needed if the plan updates_by_row_text().
    void add(TupleTableSlot* row, std::string_view text);
    // For a load that is about to fail: raises any error of the rows that are held.
    void try_out();
    void close();

    // Returns the counts since the last call.
    ChunkDone take_counts() { return std::exchange(counts_, {}); }

private:
    // One statement cannot update a row twice, and has one list of columns to set.
    struct LaterRow {
        uint64 earlier_with_key;
        uint64 hash_of_columns;
        uint64 line;
        std::span<const bool> is_set;
        MinimalTuple tuple;
    };

    bool keep_for_later(TupleTableSlot* row, std::string_view text);
    void flush();
    void insert_later_rows();
    // "fetch" puts the next row into the slot, or returns false.
    template <class Fetch>
    void insert(std::span<const bool> is_set, Fetch fetch);

    const LoadPlan& plan_;
    const HandoverPlan& handover_;
    const Executor& executor_;
    ErrorPosition& position_;
    InsertText text_;
    TupleTableSlot* held_; // The columns of the statement, and the line.
    std::span<Datum> values_;
    std::span<bool> nulls_;
    std::size_t batch_bytes_;
    Tuplestorestate* first_rows_;
    UpdatedColumns* updated_ = nullptr; // These two are null unless the load updates.
    KeyOccurrences* keys_ = nullptr;

    MemoryContext batch_memory_ = make_context("parallel_copy handed rows");
    std::span<const bool> first_is_set_;
    Array<LaterRow> later_rows_;
    std::size_t first_bytes_ = 0;
    std::size_t other_bytes_ = 0; // These cannot go to disk.
    uint64 last_line_ = 0;
    ChunkDone counts_{};
    bool has_inserted_ = false;
    bool is_inserting_ = false;
    bool is_failing_ = false;
};

} // namespace parallel_copy
