#include "settle/handed_rows.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/fed_statement.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

// For a tuple's header, its pointer and its piece of memory, or for an entry in a hash table.
constexpr std::size_t overhead = 48;

TupleDesc with_line_number(TupleDesc columns) {
    TupleDesc longer = CreateTemplateTupleDesc(columns->natts + 1);
    for (int i = 1; i <= columns->natts; i++)
        TupleDescCopyEntry(longer, static_cast<AttrNumber>(i), columns, static_cast<AttrNumber>(i));
    TupleDescInitEntry(longer, static_cast<AttrNumber>(longer->natts), "line", INT8OID, -1, 0);
    return longer;
}

std::span<const bool> copy_of(std::span<const bool> is_set) {
    const std::span<bool> copy = make_span<bool>(is_set.size());
    std::ranges::copy(is_set, copy.begin());
    return copy;
}

// TimescaleDB has one setting for COPY and one for INSERT. The caller's nesting level ends this one.
void compress_as_copy_would() {
    constexpr const char* for_insert = "timescaledb.enable_direct_compress_insert";
    const char* for_copy = GetConfigOption("timescaledb.enable_direct_compress_copy", true, false);
    if (for_copy != nullptr && GetConfigOption(for_insert, true, false) != nullptr)
        set_config_option(for_insert, for_copy, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

} // namespace

// The server rounds a small tuple's memory up to as much as twice its size.
HandedRows::HandedRows(const LoadPlan& plan, const HandoverPlan& handover, const Executor& executor)
    : plan_(plan), handover_(handover), executor_(executor),
      ends_with_each_file_(handover.may_drop_rows && plan.tally->is_kept),
      streams_(handover.may_stream && !ends_with_each_file_), position_(plan.input, executor.relation()),
      text_(plan, executor.relation()),
      held_(ExecInitExtraTupleSlot(executor.estate, with_line_number(text_.columns()), &TTSOpsMinimalTuple)),
      values_(make_span<Datum>(held_->tts_tupleDescriptor->natts)), nulls_(make_span<bool>(values_.size())),
      batch_bytes_(static_cast<std::size_t>(maintenance_work_mem) * 1024 / 2),
      first_rows_(tuplestore_begin_heap(false, false, maintenance_work_mem)) {
    if (plan.policy.on_conflict == OnConflict::update) {
        updated_ = make<UpdatedColumns>(plan, executor.relation());
        keys_ = make<KeyOccurrences>(plan.policy.arbiters, executor.relation());
    }
}

void HandedRows::add(TupleTableSlot* row, uint64 line, std::string_view text) {
    if (ends_with_each_file_ && first_bytes_ > 0 && file_of_line(line) != file_of_line(last_line_))
        flush();
    last_line_ = line;
    plan_.tally->add(line, {.stored = 1});
    counts_.stored++;

    slot_getallattrs(row);
    const std::span<const AttrNumber> attributes = text_.attributes();
    for (std::size_t i = 0; i < attributes.size(); i++) {
        values_[i] = row->tts_values[attributes[i] - 1];
        nulls_[i] = row->tts_isnull[attributes[i] - 1];
    }
    values_.back() = UInt64GetDatum(line);
    if (streams_) {
        tuplestore_putvalues(first_rows_, held_->tts_tupleDescriptor, values_.data(), nulls_.data());
        return;
    }
    if (keys_ == nullptr || !keep_for_later(row, text)) {
        tuplestore_putvalues(first_rows_, held_->tts_tupleDescriptor, values_.data(), nulls_.data());
        first_bytes_ +=
            overhead + heap_compute_data_size(held_->tts_tupleDescriptor, values_.data(), nulls_.data());
    }
    if (handover_.goes_row_by_row ||
        (handover_.has_batches ? first_bytes_ : 0) + other_bytes_ >= batch_bytes_)
        flush();
}

// Returns false if the row can go into the first statement of the batch, which may be a new one.
bool HandedRows::keep_for_later(TupleTableSlot* row, std::string_view text) {
    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
    const std::span<const bool> is_set = updated_->of_row(last_line_, text);
    const uint64 earlier = keys_->count_earlier(*row);
    other_bytes_ += overhead;

    MemoryContextSwitchTo(batch_memory_);
    if (first_bytes_ == 0)
        first_is_set_ = copy_of(is_set);
    const bool is_later = earlier > 0 || !std::ranges::equal(is_set, first_is_set_);
    if (is_later && !handover_.keeps_order) {
        MinimalTuple tuple =
            versions::form_minimal_tuple(held_->tts_tupleDescriptor, values_.data(), nulls_.data());
        const auto* bytes = reinterpret_cast<const unsigned char*>(is_set.data());
        later_rows_.push({earlier, hash_bytes_extended(bytes, static_cast<int>(is_set.size()), 0), last_line_,
                          copy_of(is_set), tuple});
        other_bytes_ += sizeof(LaterRow) + overhead + is_set.size() + tuple->t_len;
    }
    MemoryContextSwitchTo(outer);
    if (!is_later || !handover_.keeps_order)
        return is_later;
    flush();
    return keep_for_later(row, text);
}

// Citus meets a node's error while it sends some later row, so only TimescaleDB's errors get a line.
template <class Fetch>
void HandedRows::insert(std::span<const bool> is_set, Fetch fetch) {
    const bool is_local = plan_.manager == Manager::timescaledb;
    uint64 given = 0;
    auto supply = [&](TupleTableSlot* row) {
        position_.line = 0;
        if (!fetch(held_))
            return;
        slot_getallattrs(held_);
        const int count = row->tts_tupleDescriptor->natts;
        std::copy_n(held_->tts_values, count, row->tts_values);
        std::copy_n(held_->tts_isnull, count, row->tts_isnull);
        ExecStoreVirtualTuple(row);
        position_.line = is_local ? DatumGetUInt64(held_->tts_values[count]) : 0;
        given++;
    };
    MemoryContext text_memory = make_context("parallel_copy statement text");
    MemoryContext outer = MemoryContextSwitchTo(text_memory);
    const char* text = text_.statement(is_set);
    MemoryContextSwitchTo(outer);

    has_inserted_ = is_inserting_ = true;
    const int nest_level = NewGUCNestLevel();
    compress_as_copy_would();
    ErrorContextCallback* callers_context = std::exchange(error_context_stack, outer_context_);
    position_.move_to(0);
    position_.show();
    const uint64 stored = FedStatement{text, text_.columns(), supply,
                                       ExecGetInsertedCols(executor_.target, executor_.estate), is_failing_}
                              .run();
    error_context_stack = callers_context;
    AtEOXact_GUC(true, nest_level);
    ExecClearTuple(held_);
    is_inserting_ = false;
    MemoryContextDelete(text_memory);

    // The rows were counted as they came, for the progress view. The sum wraps round to the right one.
    const uint64 dropped = given - stored;
    counts_.stored -= dropped;
    counts_.updates.unchanged += dropped;
    plan_.tally->add(last_line_, {.stored = -static_cast<int64>(dropped)});
}

// A bad row's error waits until the statement has had the rows before it, as one of those may fail too.
void HandedRows::stream(ActionOn<Supply&> produce) {
    MemoryContext memory = CurrentMemoryContext;
    Supply supply = Supply::goes_on;
    ErrorData* error = nullptr;
    auto refill = [&] {
        tuplestore_clear(first_rows_);
        MemoryContext statement_memory = MemoryContextSwitchTo(memory);
        ResourceOwner statement_owner = std::exchange(CurrentResourceOwner, lasting_owner_);
        ErrorContextCallback* statement_context = std::exchange(error_context_stack, outer_context_);
        if (plan_.route.batches_freely)
            error = catch_data_error([&] { produce(supply); });
        else
            produce(supply);
        error_context_stack = statement_context;
        CurrentResourceOwner = statement_owner;
        MemoryContextSwitchTo(statement_memory);
    };
    insert({}, [&](TupleTableSlot* row) {
        while (!tuplestore_gettupleslot(first_rows_, true, false, row)) {
            if (error != nullptr)
                ReThrowError(error);
            is_failing_ = supply == Supply::failed;
            if (supply != Supply::goes_on)
                return false;
            refill();
        }
        return true;
    });
}

void HandedRows::flush() {
    insert(first_is_set_,
           [&](TupleTableSlot* row) { return tuplestore_gettupleslot(first_rows_, true, false, row); });
    if (!is_failing_)
        insert_later_rows();

    tuplestore_clear(first_rows_);
    later_rows_.clear();
    if (keys_ != nullptr)
        keys_->clear();
    MemoryContextReset(batch_memory_);
    first_bytes_ = other_bytes_ = 0;
}

// Rows with one key keep their order. Those with different keys cannot meet.
void HandedRows::insert_later_rows() {
    std::ranges::sort(later_rows_, {}, [](const LaterRow& row) {
        return std::tuple(row.earlier_with_key, row.hash_of_columns, row.line);
    });
    for (const LaterRow* next = later_rows_.begin(); next != later_rows_.end();) {
        const LaterRow& first = *next;
        insert(first.is_set, [&](TupleTableSlot* row) {
            if (next == later_rows_.end() || next->earlier_with_key != first.earlier_with_key ||
                !std::ranges::equal(next->is_set, first.is_set))
                return false;
            ExecStoreMinimalTuple(next++->tuple, row, false);
            return true;
        });
    }
}

void HandedRows::try_out() {
    if (!is_inserting_ && !std::exchange(is_failing_, true) && first_bytes_ > 0)
        flush();
}

// Statement triggers fire for an empty input too.
void HandedRows::close() {
    if (first_bytes_ > 0 || !has_inserted_)
        flush();
    tuplestore_end(first_rows_);
}

} // namespace parallel_copy
