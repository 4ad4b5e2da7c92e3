#include "rows/row_inserter.hpp"

#include "server/triggers.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/tableam.h"
#include "commands/trigger.h"
#include "foreign/fdwapi.h"
}

namespace parallel_copy {

RowInserter::RowInserter(const Executor& executor, ErrorPosition& position, CommandId command, bool freeze,
                         PostponedTriggers* postponed)
    : executor_(executor), position_(position), command_(command), options_(freeze ? TABLE_INSERT_FROZEN : 0),
      postponed_(postponed) {}

void RowInserter::insert(const RoutedRow& row) {
    if (row.table->ri_FdwRoutine != nullptr) {
        insert_foreign(row);
        return;
    }

    if (has_instead_triggers(row.table->ri_TrigDesc)) {
        // As in stock COPY, the row counts whatever the trigger returns.
        MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
        ExecIRInsertTriggers(executor_.estate, row.table, row.slot);
        MemoryContextSwitchTo(outer);
        stored_++;
        return;
    }

    Relation table = row.table->ri_RelationDesc;
    if (bulk_ == nullptr)
        bulk_ = GetBulkInsertState();
    if (std::exchange(bulk_table_, table) != table)
        ReleaseBulkInsertStatePin(bulk_);
    if (table->rd_rel->relhasindex && row.table->ri_IndexRelationDescs == nullptr)
        ExecOpenIndices(row.table, false);
    table_tuple_insert(table, row.slot, command_, options_, bulk_);
    after_insert(row.table, row.slot,
                 row.table->ri_NumIndices > 0
                     ? versions::insert_index_entries(row.table, row.slot, executor_.estate)
                     : NIL);
}

void RowInserter::after_insert(ResultRelInfo* table, TupleTableSlot* slot, List* rechecks) {
    slot->tts_tableOid = RelationGetRelid(table->ri_RelationDesc);
    if (postponed_ != nullptr)
        postponed_->postpone({table, slot}, position_.line);
    else
        ExecARInsertTriggers(executor_.estate, table, slot, rechecks,
                             executor_.modify->mt_transition_capture);
    list_free(rechecks);
    stored_++;
}

void RowInserter::insert_foreign(const RoutedRow& row) {
    ResultRelInfo* table = row.table;
    if (sends_singly_ || table->ri_BatchSize <= 1 || has_before_row_triggers(table->ri_TrigDesc)) {
        TupleTableSlot* stored =
            table->ri_FdwRoutine->ExecForeignInsert(executor_.estate, table, row.slot, nullptr);
        if (stored != nullptr)
            after_insert(table, stored, NIL);
        return;
    }

    Batch* batch = std::find_if(batches_.begin(), batches_.end(),
                                [&](const Batch& open) { return open.table == table; });
    if (batch == batches_.end())
        batch = &batches_.push({table, make_span<TupleTableSlot*>(table->ri_BatchSize).data(), 0});

    TupleTableSlot*& slot = batch->slots[batch->size++];
    if (slot == nullptr)
        slot = table_slot_create(table->ri_RelationDesc, &executor_.estate->es_tupleTable);
    ExecCopySlot(slot, row.slot);
    if (batch->size == table->ri_BatchSize)
        flush(*batch);
}

void RowInserter::close() {
    if (bulk_ != nullptr)
        FreeBulkInsertState(std::exchange(bulk_, nullptr));
}

void RowInserter::flush() {
    for (Batch& batch : batches_)
        flush(batch);
}

void RowInserter::flush(Batch& batch) {
    const int sent = std::exchange(batch.size, 0);
    if (sent == 0)
        return;
    int count = sent;

    // The server does not say which row of a batch it refused.
    uint64 line = std::exchange(position_.line, 0);
    TupleTableSlot** stored = batch.table->ri_FdwRoutine->ExecForeignBatchInsert(
        executor_.estate, batch.table, batch.slots, nullptr, &count);
    position_.line = line;
    // A rule on the other server can make it report more rows than it got.
    for (int i = 0; i < std::min(count, sent); i++)
        after_insert(batch.table, stored[i], NIL);
}

} // namespace parallel_copy
