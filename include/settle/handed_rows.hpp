// Gives rows to the extension that manages the table. If it can, one INSERT takes them as they come. Else
// they are collected in batches, with one or more statements for each.
#pragma once

#include "model/error_position.hpp"
#include "rows/executor.hpp"
#include "server/action.hpp"
#include "settle/insert_text.hpp"
#include "settle/key_occurrences.hpp"
#include "settle/updated_columns.hpp"

extern "C" {
#include "utils/resowner.h"
#include "utils/tuplestore.h"
}

namespace parallel_copy {

class HandedRows {
public:
    HandedRows(const LoadPlan& plan, const HandoverPlan& handover, const Executor& executor);

    enum class Supply : uint8 { goes_on, ended, failed };

    // If so, add() may be called only from within stream().
    bool streams() const { return streams_; }
    // Runs the one statement. Whenever that lacks rows, it calls "produce", which adds some or ends the
    // supply.
    void stream(ActionOn<Supply&> produce);
    bool has_rows_to_stream() const { return streams_ && tuplestore_tuple_count(first_rows_) > 0; }

    // The row's text is needed if the plan updates_by_row_text().
    void add(TupleTableSlot* row, uint64 line, std::string_view text);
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
    bool ends_with_each_file_; // So that its rows can be counted.
    bool streams_;
    ErrorContextCallback* outer_context_ = error_context_stack; // That of the COPY statement.
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    ErrorPosition position_;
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
