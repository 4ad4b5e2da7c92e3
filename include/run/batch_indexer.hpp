// Gives the stored rows of a batch their index entries, and tells the leader what it needs to know of them.
#pragma once

#include "model/error_position.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/row_screen.hpp"
#include "store/heap/row_batch.hpp"
#include "store/index/index_writer.hpp"

namespace parallel_copy {

class BatchIndexer {
public:
    // "screen" is null unless rows are settled one by one.
    BatchIndexer(const Route& route, EState* estate, IndexWriter& indexes, KeyReporter& keys,
                 const RowScreen* screen, ErrorPosition& position, Outbox& leader);

    void add(const RowBatch& batch, std::span<const uint64> doubtful_lines);

private:
    void report_addresses(std::span<const HeapRow> rows);
    void index_row(const HeapRow& row, Relation table, bool is_doubtful);
    void index_doubtful_row(const HeapRow& row, Relation table, TupleTableSlot* slot);

    const Route& route_;
    EState* estate_;
    MemoryContext row_memory_;
    IndexWriter& indexes_;
    KeyReporter& keys_;
    const RowScreen* screen_;
    ErrorPosition& position_;
    Outbox& leader_;
    bool reports_addresses_;
    std::span<TupleTableSlot*> stored_row_slots_; // By leaf.
    Array<StoredRows> stored_rows_;
};

} // namespace parallel_copy
