// The sink for tables that workers cannot load: the leader runs the row program, and hands each row to
// the RowInserter, the RowSettler or the Handover. It raises the error of a bad row that is not rejected.
#pragma once

#include "rows/relay_reader.hpp"
#include "rows/row_inserter.hpp"
#include "rows/row_program.hpp"
#include "run/handover.hpp"
#include "run/shared_load.hpp"
#include "run/sink.hpp"
#include "server/action.hpp"
#include "settle/row_settler.hpp"

namespace parallel_copy {

class RowSink final : public Sink, PostponedTriggers {
public:
    RowSink(SharedLoad& load, const Executor& executor, Input& input, Outbox& leader);

    void load(const Chunk& chunk) override;
    // Sends the rows that stock COPY would not have held back, as one may have an earlier error.
    void drain() override;
    void close() override;

    // The parts of load(), for a chunk that workers decode. All but end() must be called within run().
    void run(Stage stage, Action work);
    void begin(const Chunk& chunk) { program_.begin(chunk); }
    void load_next_row();
    void load_other_rows();
    ChunkDone end();
    RelayReader& relay_reader() { return static_cast<RelayReader&>(program_.reader()); }
    // Null unless another extension stores the rows.
    HandedRows* handed_rows() const { return handover_ != nullptr ? &handover_->rows() : nullptr; }

private:
    // What became of the current row. Its AFTER triggers must be queued outside its subtransaction.
    struct Outcome {
        SingleRowTable* table = nullptr;
        Fate fate;
        std::optional<RoutedRow> foreign_row;
        bool may_reject = true; // Whether an error now can be blamed on the row, and undone.
    };

    void postpone(const RoutedRow& row, uint64 /*line*/) override { outcome_.foreign_row = row; }
    void with_position(Stage stage, Action work);
    void flush();
    void try_out_held_rows();
    void load_row();
    void meet_table(Relation table);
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
    Handover* handover_;
    Array<Oid> met_tables_; // Sorted.
    Outcome outcome_;
    uint64 settled_ = 0;
};

} // namespace parallel_copy
