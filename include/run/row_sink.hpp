// The sink for tables that workers cannot load: the leader stores a row at a time. It raises the error of a
// bad row that is not rejected.
#pragma once

#include "rows/decoded_row.hpp"
#include "rows/row_inserter.hpp"
#include "rows/row_program.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"
#include "settle/row_settler.hpp"

namespace parallel_copy {

class RowSink final : public Sink, PostponedTriggers {
public:
    RowSink(SharedLoad& load, const Executor& executor, Input& input, Outbox& leader);

    void load(const Chunk& chunk) override;
    // Sends no chunk_done. "decoded" may be null, or else holds all the rows that the part counts.
    ChunkDone load_part(const Chunk& part, const DecodedRow* decoded);
    void close() override;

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
    Input& input_;
    const ChunkQueue& chunks_;
    Outbox& leader_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    RowProgram program_;
    RowInserter inserter_;
    RowSettler settler_;
    Array<Oid> met_tables_; // Sorted.
    Outcome outcome_;
    uint64 settled_ = 0;
};

} // namespace parallel_copy
