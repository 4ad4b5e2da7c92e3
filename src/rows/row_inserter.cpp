#include "rows/row_inserter.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/errors.hpp"
#include "server/foreign_batches.hpp"
#include "server/triggers.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/tableam.h"
#include "commands/trigger.h"
#include "foreign/fdwapi.h"
}

namespace parallel_copy {
namespace {

// Stock COPY flushes all its batches when they hold so much together, and then keeps those of so many tables.
// That decides what a query sees meanwhile, the order of AFTER triggers, and which error comes first.
constexpr int stock_rows = 1000;
constexpr std::size_t stock_bytes = 65535;
constexpr std::size_t stock_tables = 32;

// Free batches are sent when they are full, as postgres_fdw prepares a statement anew for each other size.
constexpr std::size_t most_bytes_held = std::size_t{16} * 1024 * 1024;

int insert_options(const Policy& policy, Relation target) {
    bool has_new_storage = RELKIND_HAS_STORAGE(target->rd_rel->relkind) &&
                           (target->rd_createSubid != InvalidSubTransactionId ||
                            versions::storage_subtransactions(target).first != InvalidSubTransactionId);
    return (policy.freeze ? TABLE_INSERT_FROZEN : 0) | (has_new_storage ? TABLE_INSERT_SKIP_FSM : 0);
}

struct BatchStart {
    const char* file;
    uint64 line;
};

void describe_batch(void* argument) {
    const auto& start = *static_cast<const BatchStart*>(argument);
    errcontext("batch of rows from line " COUNT_FORMAT " on", Count{line_in_file(start.line)});
    if (start.file != nullptr)
        errcontext("file \"%s\"", start.file);
}

// postgres_fdw quotes its statement, which lists the parameters of every row.
void shorten_statement(ErrorData& error) {
    const std::string_view context = error.context != nullptr ? error.context : "";
    const std::size_t first_end = context.find("), (", context.rfind(") VALUES ("));
    if (first_end == std::string_view::npos)
        return;
    const std::size_t last_end =
        context.rfind(')', context.find_first_not_of("(), $0123456789DEFAULT", first_end));
    error.context =
        psprintf("%.*s), ...%s", static_cast<int>(first_end), error.context, error.context + last_end + 1);
}

} // namespace

RowInserter::RowInserter(const LoadPlan& plan, const Executor& executor, ErrorPosition& position,
                         PostponedTriggers* postponed)
    : plan_(plan), executor_(executor), position_(position), postponed_(postponed),
      options_(insert_options(plan.policy, executor.relation())) {}

void RowInserter::switch_to(ResultRelInfo* table) {
    auto place =
        std::ranges::lower_bound(destinations_, table, {}, &Destination::table) - destinations_.begin();
    if (place == std::ssize(destinations_) || destinations_[place]->table != table) {
        MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
        destinations_.push(make<Destination>(Destination{table, batch_size_for(table)}));
        std::rotate(destinations_.begin() + place, destinations_.end() - 1, destinations_.end());
        MemoryContextSwitchTo(outer);
    }
    current_ = destinations_[place];
    if (bulk_ != nullptr)
        ReleaseBulkInsertStatePin(bulk_);
    if (plan_.route.batches_freely ? has_before_row_triggers(table->ri_TrigDesc) : current_->batch_size == 1)
        flush();
}

int RowInserter::batch_size_for(const ResultRelInfo* table) const {
    if (plan_.policy.rejects_rows || has_before_row_triggers(table->ri_TrigDesc) ||
        has_instead_triggers(table->ri_TrigDesc))
        return 1;
    bool stock_batches = !plan_.route.stock_inserts_singly(executor_.relation(), table->ri_RelationDesc);
    if (table->ri_FdwRoutine == nullptr)
        return stock_batches && !plan_.policy.settles_rows() ? stock_rows : 1;
    if (!plan_.route.batches_freely)
        return stock_batches && versions::major >= 16 ? table->ri_BatchSize : 1;
    // A batch does not tell which of its rows were stored.
    if (executor_.modify->mt_transition_capture != nullptr)
        return 1;
    return unset_batch_size(table->ri_RelationDesc).value_or(table->ri_BatchSize);
}

// Triggers and foreign data wrappers keep state in the current memory context.
void RowInserter::insert(const RoutedRow& row) {
    Assert(current_ != nullptr && current_->table == row.table);
    MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
    if (row.table->ri_RelationDesc->rd_rel->relhasindex && row.table->ri_IndexRelationDescs == nullptr)
        ExecOpenIndices(row.table, false);
    if (current_->batch_size > 1)
        hold_back(row.slot);
    else
        insert_alone(row);
    MemoryContextSwitchTo(outer);
}

void RowInserter::insert_alone(const RoutedRow& row) {
    if (const FdwRoutine* wrapper = row.table->ri_FdwRoutine) {
        is_in_wrapper_ = true;
        TupleTableSlot* stored = wrapper->ExecForeignInsert(executor_.estate, row.table, row.slot, nullptr);
        is_in_wrapper_ = false;
        if (stored != nullptr)
            queue_triggers(row.table, stored, NIL, position_.line);
    } else if (has_instead_triggers(row.table->ri_TrigDesc)) {
        // As in stock COPY, the row counts whatever the trigger returns.
        ExecIRInsertTriggers(executor_.estate, row.table, row.slot);
        count_row(position_.line);
    } else {
        if (bulk_ == nullptr)
            bulk_ = GetBulkInsertState();
        // An access method may insist on its own kind of slot.
        TupleTableSlot* slot = as_trigger_tuple(row.table, row.slot);
        table_tuple_insert(row.table->ri_RelationDesc, slot, plan_.command, options_, bulk_);
        index_and_queue(row.table, slot);
    }
}

void RowInserter::hold_back(TupleTableSlot* row) {
    Destination& destination = *current_;
    Relation table = destination.table->ri_RelationDesc;
    if (!std::exchange(destination.is_open, true))
        open_.push(&destination);
    if (destination.slots.size() == destination.lines.size())
        destination.slots.push(table_slot_create(table, nullptr));
    ExecCopySlot(destination.slots[destination.lines.size()], row)->tts_tableOid = RelationGetRelid(table);
    destination.lines.push(position_.line);
    std::size_t size = size_of(row);
    destination.bytes += size;
    held_bytes_ += size;
    held_rows_++;

    if (plan_.route.batches_freely ? held_bytes_ >= most_bytes_held
                                   : held_rows_ >= stock_rows || held_bytes_ >= stock_bytes)
        flush();
    else if (plan_.route.batches_freely && std::ssize(destination.lines) == destination.batch_size)
        flush(destination);
}

// Stock COPY counts a row's text, and nothing for a binary row.
std::size_t RowInserter::size_of(TupleTableSlot* row) const {
    if (!plan_.route.batches_freely && (position_.row || plan_.input.dialect.format == FormatId::binary))
        return position_.row.value_or("").size();
    slot_getallattrs(row);
    return heap_compute_data_size(row->tts_tupleDescriptor, row->tts_values, row->tts_isnull);
}

void RowInserter::flush() {
    if (held_rows_ == 0)
        return;
    MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
    for (Destination* destination : open_)
        flush(*destination);
    MemoryContextSwitchTo(outer);

    // The oldest go, but the current table is spared, and then counts as the newest.
    std::size_t closed = 0;
    for (; open_.size() - closed > stock_tables; closed++) {
        if (open_[closed] == current_)
            std::rotate(open_.begin() + closed, open_.begin() + closed + 1, open_.end());
        close(*open_[closed]);
    }
    std::rotate(open_.begin(), open_.begin() + closed, open_.end());
    open_.resize(open_.size() - closed);
}

void RowInserter::flush(Destination& destination) {
    const std::size_t count = destination.lines.size();
    if (count == 0)
        return;
    if (destination.table->ri_FdwRoutine == nullptr) {
        write_batch(destination);
    } else {
        for (std::size_t sent = 0; sent < count; sent += destination.batch_size)
            send_batch(destination, sent, std::min(destination.batch_size, static_cast<int>(count - sent)));
    }
    for (TupleTableSlot* slot : destination.slots.span().first(count))
        ExecClearTuple(slot);
    destination.lines.clear();
    held_rows_ -= count;
    held_bytes_ -= std::exchange(destination.bytes, 0);
}

// As in stock COPY, errors quote no row here.
void RowInserter::write_batch(Destination& destination) {
    const uint64 line = position_.line;
    const std::optional<std::string_view> text = position_.row;
    position_.move_to(line);
    if (destination.bulk == nullptr)
        destination.bulk = GetBulkInsertState();

    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
    table_multi_insert(destination.table->ri_RelationDesc, destination.slots.data(),
                       static_cast<int>(destination.lines.size()), plan_.command, options_, destination.bulk);
    MemoryContextSwitchTo(outer);
    for (std::size_t i = 0; i < destination.lines.size(); i++) {
        position_.line = destination.lines[i];
        index_and_queue(destination.table, destination.slots[i]);
    }
    position_.move_to(line, text);
}

// The other server does not say which row it refused. Stock COPY would have named the line if it sends no
// batches, so the start of ours is named then.
void RowInserter::send_batch(Destination& destination, std::size_t first, int size) {
    ResultRelInfo* table = destination.table;
    BatchStart start{plan_.input.file_name_at(destination.lines[first]), destination.lines[first]};
    ErrorContextCallback callback{error_context_stack, describe_batch, &start};
    const bool is_own_size = destination.batch_size > table->ri_BatchSize;
    if (is_own_size)
        error_context_stack = &callback;
    const uint64 line = std::exchange(position_.line, 0);
    is_in_wrapper_ = true;
    int count = size;
    TupleTableSlot** stored = nullptr;
    auto send = [&] {
        stored = table->ri_FdwRoutine->ExecForeignBatchInsert(executor_.estate, table,
                                                              &destination.slots[first], nullptr, &count);
    };
    if (!is_own_size) {
        send();
    } else if (ErrorData* error = catch_data_error(send)) {
        shorten_statement(*error);
        ReThrowError(error);
    }
    is_in_wrapper_ = false;
    position_.line = line;
    error_context_stack = callback.previous;

    // A rule on the other server can make it report more rows than it got.
    for (int i = 0; i < std::min(count, size); i++)
        queue_triggers(table, stored[i], NIL, destination.lines[first + i]);
}

void RowInserter::index_and_queue(ResultRelInfo* table, TupleTableSlot* row) {
    queue_triggers(table, row,
                   table->ri_NumIndices > 0 ? versions::insert_index_entries(table, row, executor_.estate)
                                            : NIL,
                   position_.line);
}

void RowInserter::queue_triggers(ResultRelInfo* table, TupleTableSlot* row, List* rechecks, uint64 line) {
    row->tts_tableOid = RelationGetRelid(table->ri_RelationDesc);
    if (postponed_ != nullptr)
        postponed_->postpone({table, row}, position_.line);
    else
        ExecARInsertTriggers(executor_.estate, table, row, rechecks, executor_.modify->mt_transition_capture);
    list_free(rechecks);
    count_row(line);
}

void RowInserter::count_row(uint64 line) {
    stored_++;
    plan_.tally->add(line, {.stored = 1});
}

void RowInserter::close(Destination& destination) const {
    for (TupleTableSlot* slot : destination.slots)
        ExecDropSingleTupleTableSlot(slot);
    destination.slots.release();
    destination.lines.release();
    destination.is_open = false;
    if (destination.bulk != nullptr) {
        FreeBulkInsertState(std::exchange(destination.bulk, nullptr));
        table_finish_bulk_insert(destination.table->ri_RelationDesc, options_);
    }
}

void RowInserter::release() {
    Assert(held_rows_ == 0);
    for (Destination* destination : open_)
        close(*destination);
    open_.clear();
    if (bulk_ != nullptr)
        FreeBulkInsertState(std::exchange(bulk_, nullptr));
}

} // namespace parallel_copy
