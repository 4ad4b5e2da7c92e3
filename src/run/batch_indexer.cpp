#include "run/batch_indexer.hpp"

namespace parallel_copy {
namespace {

bool leader_wants_addresses(const LeafPlan& leaf) {
    return leaf.has_leader_indexes || leaf.has_after_triggers;
}

} // namespace

BatchIndexer::BatchIndexer(const Route& route, EState* estate, IndexWriter& indexes, KeyReporter& keys,
                           const RowScreen* screen, ErrorPosition& position, Outbox& leader)
    : route_(route), estate_(estate), row_memory_(GetPerTupleMemoryContext(estate)), indexes_(indexes),
      keys_(keys), screen_(screen), position_(position), leader_(leader),
      reports_addresses_(std::any_of(route.leaves.begin(), route.leaves.end(), leader_wants_addresses)),
      stored_row_slots_(make_span<TupleTableSlot*>(route.leaves.size())) {}

void BatchIndexer::add(const RowBatch& batch, std::span<const uint64> doubtful_lines) {
    constexpr std::size_t rows_between_memory_checks = 64;
    std::span<const HeapRow> rows = batch.rows();
    if (reports_addresses_)
        report_addresses(rows);
    if (route_.indexes.empty() && route_.foreign_keys.empty())
        return;

    while (!rows.empty()) {
        std::span<const HeapRow> some = rows.first(std::min(rows.size(), rows_between_memory_checks));
        rows = rows.subspan(some.size());
        in_stage(Stage::index_keys, [&] {
            for (const HeapRow& row : some)
                index_row(row, batch.relation_of(row.leaf),
                          std::binary_search(doubtful_lines.begin(), doubtful_lines.end(), row.line));
        });
        indexes_.limit_memory();
    }
}

void BatchIndexer::report_addresses(std::span<const HeapRow> rows) {
    stored_rows_.clear();
    for (const HeapRow& row : rows) {
        if (!leader_wants_addresses(route_.leaves[row.leaf]))
            continue;
        StoredRows one{row.line, row.leaf, ItemPointerGetBlockNumber(&row.tuple->t_ctid),
                       ItemPointerGetOffsetNumber(&row.tuple->t_ctid), 1};
        StoredRows* run = stored_rows_.empty() ? nullptr : &stored_rows_.back();
        if (run != nullptr && run->leaf == one.leaf && run->block == one.block &&
            run->first_line + run->count == one.first_line &&
            run->first_offset + run->count == one.first_offset)
            run->count++;
        else
            stored_rows_.push(one);
    }
    leader_.send(Message::stored_rows, bytes_of(stored_rows_.span()));
}

void BatchIndexer::index_row(const HeapRow& row, Relation table, bool is_doubtful) {
    CHECK_FOR_INTERRUPTS();
    TupleTableSlot*& slot = stored_row_slots_[row.leaf];
    if (unlikely(slot == nullptr))
        slot = ExecInitExtraTupleSlot(estate_, RelationGetDescr(table), &TTSOpsHeapTuple);
    HeapTupleData tuple{row.size, row.tuple->t_ctid, RelationGetRelid(table), row.tuple};
    ExecStoreHeapTuple(&tuple, slot, false);

    position_.line = row.line;
    MemoryContextReset(row_memory_);
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    const LeafPlan& leaf = route_.leaves[row.leaf];
    if (unlikely(is_doubtful))
        index_doubtful_row(row, table, slot);
    else
        indexes_.add(leaf, table, slot, row.line);
    keys_.add(leaf, slot);
    MemoryContextSwitchTo(outer);
}

void BatchIndexer::index_doubtful_row(const HeapRow& row, Relation table, TupleTableSlot* slot) {
    LeafPlan part = route_.leaves[row.leaf];
    PlanRange all = part.indexes;
    for (uint32 number = all.first; number < all.end; number++) {
        part.indexes = {number, number + 1};
        if (screen_->takes_doubtful_row(route_.indexes[number], slot))
            indexes_.add(part, table, slot, row.line);
    }
    leader_.send(Message::suspect, bytes_of(Suspect{row.line, all.first, row.tuple->t_ctid}));
}

} // namespace parallel_copy
