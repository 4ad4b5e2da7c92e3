// What the leader does for single rows after each round: it rechecks or settles suspected duplicates, fills
// its own indexes, and stores the rows that workers left to it. All goes in the order of the input, so that
// the first error is the earliest.
#pragma once

#include "rows/row_inserter.hpp"
#include "settle/found_rows.hpp"
#include "settle/rival_search.hpp"
#include "store/index/open_index.hpp"

extern "C" {
#include "utils/tuplesort.h"
}

namespace parallel_copy {

class LeaderPass {
public:
    LeaderPass(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader,
               TriggerQueue& triggers, TrialRows* trials, ErrorPosition& position);

    // These two in the order of the input, and the last in any.
    void add_rows(const StoredRows& rows);
    void add_leader_row(std::span<const char> message);
    void add_suspect(const Suspect& suspect);

    // Call between the last add_leader_row() and run().
    void show_leader_rows(RivalSearch& search);

    // Call these before the run() of the last round. What is built needs no entries from it.
    bool wants_to_build() const;
    bool has_suspects() const { return suspects_ != nullptr; }
    void build_indexes(List* written_tables, bool triggers_may_wait);

    // Deals with the rows before "end_line". Returns how that changes the number of stored rows.
    int64 run(uint64 end_line, bool is_last_round);
    // Since the last call.
    UpdateCounts take_counts();

private:
    void next_suspect();
    void next_leader_row();
    void withdraw_suspects();
    void visit_row(const RowAddress& address);
    void index_row(const RowAddress& address);
    void insert_entry(OpenIndex& index, const RoutedRow& row, uint64 line);
    void recheck(const OpenIndex& index, const RoutedRow& row, uint64 line);
    void store_leader_row();
    OpenIndex& index(uint32 number);

    const LoadPlan& plan_;
    const Executor& executor_;
    StoredRowReader& reader_;
    TriggerQueue& triggers_;
    TrialRows* trials_; // Null unless rows are settled.
    ErrorPosition& position_;
    MemoryContext context_ = CurrentMemoryContext;
    RowRouter router_;
    RowInserter inserter_;
    FoundRows* found_; // Null unless rows are settled and updated.

    uint64 row_count_ = 0;
    RowLog rows_;
    ByteLog leader_rows_;
    Tuplesortstate* suspects_ = nullptr;
    Suspect suspect_{};
    LeaderRow leader_row_{};
    std::span<OpenIndex*> indexes_;
    std::span<bool> is_built_; // By index.
    bool has_run_ = false;
};

} // namespace parallel_copy
