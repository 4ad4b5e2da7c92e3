// Looks for a transaction that a round would have to wait for, without taking any key.
#pragma once

#include "exchange/messages.hpp"
#include "model/load_plan.hpp"
#include "store/index/key_lookup.hpp"
#include "store/index/runs.hpp"
#include "store/index/shared_keys.hpp"

namespace parallel_copy {

class RivalSearch {
public:
    // Only rows before "end_line" count.
    RivalSearch(const LoadPlan& plan, const SharedKeys& shared, uint64 end_line);
    void close();

    // The keys of the rows that are stored on trial.
    void check_runs();
    // A row that workers did not store, since the table has its key.
    void check_row(const LeaderRow& row, HeapTupleHeader tuple);

    bool goes_on() const { return !TransactionIdIsValid(rival_); }
    TransactionId rival() const { return rival_; }

private:
    struct Target {
        Relation table;
        OpenIndex index;
    };

    static Target open(Oid table, Oid index);
    static void close(const Target& target);
    void check_index(std::span<const Run> runs, std::span<const SharedFile> files);
    void check_keys(const Target& target, const KeyOrder& order, std::span<const SortKey> keys);
    void check_holder(const KeyHolder& holder);

    const LoadPlan& plan_;
    const SharedKeys& shared_;
    uint64 end_line_;
    std::span<Target*> probed_; // By leaf.
    MemoryContext row_memory_;
    TransactionId rival_ = InvalidTransactionId;
};

} // namespace parallel_copy
