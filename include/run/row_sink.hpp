// Loads chunks in the leader, a row at a time, for tables that workers cannot load.
#pragma once

#include "rows/row_inserter.hpp"
#include "run/chunk_reader.hpp"
#include "settle/row_settler.hpp"

namespace parallel_copy {

class RowSink final : PostponedTriggers {
public:
    RowSink(const Exchange& exchange, const Executor& executor, Outbox& leader);

    // Raises the error of a bad row that is not rejected.
    void load(const Chunk& chunk);
    void close();

private:
    // What became of the current row. Its AFTER triggers must be queued outside its subtransaction.
    struct Outcome {
        SingleRowTable* table = nullptr;
        Fate fate;
        std::optional<RoutedRow> foreign_row;
        bool may_reject = true; // Whether an error now can be blamed on the row, and undone.
    };

    void postpone(const RoutedRow& row, uint64 /*line*/) override { outcome_.foreign_row = row; }
    void load_rows(const Chunk& chunk);
    void load_row();
    void meet_table(Relation table);
    void insert_unsettled(const RoutedRow& row);
    void load_row_or_reject();
    void queue_triggers();

    const LoadPlan& plan_;
    const Executor& executor_;
    Outbox& leader_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    ChunkReader reader_;
    RowInserter inserter_;
    RowSettler settler_;
    Array<Oid> met_tables_; // Sorted.
    Outcome outcome_;
    uint64 settled_ = 0;
};

} // namespace parallel_copy
