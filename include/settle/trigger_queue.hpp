// Queues the AFTER ROW triggers of all stored rows, in the order of the input.
#pragma once

#include "rows/row_inserter.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/single_row_table.hpp"
#include "settle/stored_row_reader.hpp"

namespace parallel_copy {

class TriggerQueue final : public PostponedTriggers {
public:
    TriggerQueue(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader);

    // Each in the order of the input.
    void add_rows(const StoredRows& rows) { rows_.append(rows); }
    // A deferrable constraint on the index may be violated by the row.
    void add_recheck(uint64 line, Oid index);
    // A row of a foreign partition, which cannot be fetched again.
    void postpone(const RoutedRow& row, uint64 line) override;

    // A stored row that was taken back, and a row that the leader wrote.
    void add_withdrawal(uint64 line) { events_.append(bytes_of(Event{.line = line})); }
    void add_change(uint64 line, SingleRowTable& table, const RowChange& change);

    // Whether any AFTER trigger could fire. "keys" is null unless their parents have been looked up.
    bool may_fire(const ForeignKeyCheck* keys) const;
    void queue_events(ForeignKeyCheck& keys, ErrorPosition& position);

private:
    struct Recheck {
        uint64 line;
        uint64 index;
    };

    // With neither table, a withdrawal.
    struct Event {
        uint64 line = 0;
        ResultRelInfo* foreign_table = nullptr;
        uint64 tuple_size = 0;
        SingleRowTable* settled_table = nullptr;
        RowChange change{};
    };

    enum class Need : uint8 { unknown, only_rechecks, missing_keys, every_row };

    Need need_of(uint32 leaf, const ForeignKeyCheck& keys);
    List* rechecks_of(uint64 line);
    void queue_leader_rows_before(uint64 line, ErrorPosition& position);
    void queue_foreign_row(const Event& event);
    void queue_row(const RowAddress& address, List* rechecks, ForeignKeyCheck& keys);

    const LoadPlan& plan_;
    const Executor& executor_;
    StoredRowReader& reader_;
    RowLog rows_;
    ByteLog rechecks_;
    Recheck next_recheck_{};
    ByteLog events_;
    Event next_event_;
    std::span<Need> needs_;
};

} // namespace parallel_copy
