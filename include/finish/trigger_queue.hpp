// Queues the AFTER ROW triggers of all stored rows, in the order of the input.
#pragma once

#include "finish/foreign_keys.hpp"
#include "finish/stored_row_reader.hpp"
#include "rows/error_position.hpp"

namespace parallel_copy {

class TriggerQueue {
public:
    TriggerQueue(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader);

    // Both in the order of the input.
    void add_rows(const StoredRows& rows) { rows_.append(rows); }
    // A deferrable constraint on the index may be violated by the row.
    void add_recheck(uint64 line, Oid index);

    void queue_events(ForeignKeyCheck& keys, ErrorPosition& position);

private:
    struct Recheck {
        uint64 line;
        uint64 index;
    };

    enum class Need : uint8 { unknown, only_rechecks, missing_keys, every_row };

    Need need_of(uint32 leaf, const ForeignKeyCheck& keys);
    List* rechecks_of(uint64 line);
    void queue_row(const RowAddress& address, List* rechecks, ForeignKeyCheck& keys);
    std::span<const ForeignKeyPlan> foreign_keys_of(uint32 leaf) const;

    const LoadPlan& plan_;
    const Executor& executor_;
    StoredRowReader& reader_;
    RowLog rows_;
    ByteLog rechecks_;
    Recheck next_recheck_{};
    std::span<Need> needs_;
};

} // namespace parallel_copy
