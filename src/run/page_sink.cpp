#include "run/page_sink.hpp"

#include "format/text/hints.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/bypass/table_attachment.hpp"

namespace parallel_copy {
namespace {

bool leader_wants_addresses(const LeafPlan& leaf) {
    return leaf.has_leader_indexes || leaf.has_after_triggers;
}

} // namespace

PageSink::PageSink(Exchange& exchange, const Executor& executor, Outbox& leader, int process)
    : exchange_(exchange), executor_(executor), leader_(leader), batch_(exchange),
      indexes_(exchange, executor.estate, process), keys_(exchange, leader),
      keeps_row_texts_(exchange.plan.keeps_row_texts()), row_texts_(exchange, process),
      stored_row_slots_(make_span<TupleTableSlot*>(exchange.leaves.size())),
      reports_stored_rows_(
          std::any_of(exchange.plan.leaves.begin(), exchange.plan.leaves.end(), leader_wants_addresses)),
      reader_(exchange, executor, leader) {
    if (exchange.plan.settles_rows()) {
        screen_ = make<RowScreen>(exchange.plan, executor.estate);
        recovery_ = make<RowRecovery>(reader_);
    }
    if (keeps_row_texts_)
        reader_.position().row_finder = &row_texts_;
}

void PageSink::post_sequence_demand(const Chunk& chunk) {
    // Loading the chunk will meet the same error, after the rows before it.
    reader_.position().show();
    Stage outer = enter_stage(Stage::parse);
    demand_error_ = catch_data_error([&] {
        reader_.begin_rehearsal(chunk);
        auto rehearse = [&] { recovery_->contain([&] { return reader_.rehearse_rows(), true; }); };
        if (!exchange_.plan.rejects_rows)
            reader_.rehearse_rows();
        while (reader_.has_rows())
            recovery_->catch_reject(rehearse);
    });
    enter_stage(outer);
    reader_.position().hide();
    if (demand_error_ != nullptr)
        reader_.forget_function_state();

    ChunkSlot& slot = exchange_.chunks.slot(chunk.number);
    slot.sequence_value_count = reader_.defaults().values_used();
    slot.sequence_state = SequenceState::demand_posted;
}

void PageSink::load(const Chunk& chunk) {
    stored_count_ = 0;
    reader_.position().show();
    ErrorData* error = catch_data_error([&] { load_rows(chunk); });
    if (error == nullptr)
        error = demand_error_;
    if (error != nullptr)
        report_failure(chunk, error);
    reader_.position().hide();
    reader_.release_large_row();

    if (!exchange_.chunks.is_abandoned(chunk.number))
        leader_.send(Message::chunk_done, bytes_of(reader_.counts(stored_count_)));
    if (!exchange_.chunks.has_failed())
        indexes_.make_room_for_chunk();
}

void PageSink::load_rows(const Chunk& chunk) {
    step_ = Step::reading;
    reader_.begin(chunk);
    bool wanted = true;
    do {
        step_ = Step::reading;
        in_stage(Stage::parse, [&] { wanted = fill_batch(chunk.number); });
        wanted = wanted && store_batch(chunk.number, !reader_.has_rows());
    } while (wanted && reader_.has_rows());
}

void PageSink::report_failure(const Chunk& chunk, ErrorData* error) {
    exchange_.chunks.abandon_after(chunk.number);
    Failure failure{reader_.position().line, reader_.defaults().ran_out()};

    if (step_ == Step::reading) {
        add_hint(*error, exchange_.plan, executor_.relation(), reader_.position());
        if (ErrorData* earlier = catch_data_error([&] { store_batch(chunk.number, false); })) {
            error = earlier;
            failure = {reader_.position().line, false};
        }
    }
    // Others may be waiting for a lock that the error left held.
    if (step_ == Step::writing)
        ReThrowError(error);
    if (!exchange_.chunks.is_abandoned(chunk.number))
        leader_.send(Message::failure, bytes_of(failure), pack_report(*error));
}

// Returns false if the chunk is abandoned.
bool PageSink::fill_batch(uint64 chunk) {
    if (screen_ == nullptr)
        return add_rows<false>(chunk);

    bool wanted = true;
    auto add = [&] { wanted = add_rows<true>(chunk); };
    if (!exchange_.plan.rejects_rows) {
        add();
    } else {
        while (std::optional<Reject> reject = recovery_->catch_reject(add)) {
            batch_.forget_unfinished_row();
            MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
            leader_.send(Message::rejected_row, pack_reject(*reject), reject->row.text);
            MemoryContextSwitchTo(outer);
        }
    }
    screen_->pause();
    return wanted;
}

// Returns false if the row has to take the general way.
[[gnu::always_inline]] inline bool PageSink::add_row_directly() {
    const LeafWriter& writer = *writer_for(executor_.target);
    TupleData data = batch_.place_data(writer);
    if (!reader_.read_directly(data))
        return false;
    if (unlikely(keeps_row_texts_))
        row_texts_.add(reader_.position().line, reader_.row_text());
    batch_.add(writer, data, reader_.position().line);
    return true;
}

template <bool settles>
bool PageSink::add_rows(uint64 chunk) {
    auto step = [&](auto work) { return settles ? recovery_->contain(work) : work(); };
    while (reader_.has_rows() && !batch_.is_full()) {
        CHECK_FOR_INTERRUPTS();
        if (unlikely(exchange_.chunks.is_abandoned(chunk)))
            return false;
        if (reader_.may_read_directly() && add_row_directly())
            continue;
        RoutedRow row{};
        if (!step([&]() __attribute__((always_inline)) { return reader_.next(row); }))
            continue;

        LeafWriter* writer = writer_for(row.table);
        if (unlikely(keeps_row_texts_) &&
            (writer == nullptr || exchange_.plan.leaves[writer->number].keeps_row_texts))
            row_texts_.add(reader_.position().line, reader_.row_text());
        if (unlikely(writer == nullptr)) {
            send_row(*exchange_.plan.find_leaf(RelationGetRelid(row.table->ri_RelationDesc)), row.slot);
        } else if (step([&] { return reader_.prepare(row); })) {
            MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
            if (!settles || screen(exchange_.plan.leaves[writer->number], row))
                batch_.add(*writer, row.slot->tts_values, row.slot->tts_isnull, reader_.position().line);
            MemoryContextSwitchTo(outer);
        }
    }
    return true;
}

// Returns whether this process is to store the row.
bool PageSink::screen(const LeafPlan& leaf, const RoutedRow& row) {
    RowScreen::Route route = screen_->route(leaf, row);
    if (route == RowScreen::Route::leader) {
        if (keeps_row_texts_ && !leaf.keeps_row_texts)
            row_texts_.add(reader_.position().line, reader_.row_text());
        keys_.add(leaf, row.slot);
        send_row(leaf, row.slot);
    } else if (route == RowScreen::Route::store_doubtful) {
        doubtful_lines_.push(reader_.position().line);
    }
    return route == RowScreen::Route::store || route == RowScreen::Route::store_doubtful;
}

// Returns null for a foreign table.
inline LeafWriter* PageSink::writer_for(ResultRelInfo* table) {
    if (auto* writer = attached_to<LeafWriter>(table); likely(writer != nullptr))
        return writer;
    return open_writer(table);
}

LeafWriter* PageSink::open_writer(ResultRelInfo* table) {
    const LoadPlan& plan = exchange_.plan;
    const LeafPlan* leaf = plan.find_leaf(RelationGetRelid(table->ri_RelationDesc));
    // The leader has neither checked nor locked it. Stock COPY, too, routes by the partitions that it saw
    // first.
    if (leaf == nullptr)
        ereport(ERROR, errcode(ERRCODE_CHECK_VIOLATION),
                errmsg("no partition of relation \"%s\" found for row",
                       RelationGetRelationName(executor_.relation())),
                errdetail("Partition \"%s\" was attached after the load began.",
                          RelationGetRelationName(table->ri_RelationDesc)),
                errtable(executor_.relation()));
    if (leaf->foreign)
        return nullptr;
    if (screen_ != nullptr)
        screen_->open_leaf(*leaf);

    LeafWriter* writer = &batch_.leaf(leaf - plan.leaves.data(), table->ri_RelationDesc);
    attach(table, writer);
    return writer;
}

void PageSink::send_row(const LeafPlan& leaf, TupleTableSlot* row) {
    HeapTuple tuple = ExecCopySlotHeapTuple(row);
    auto number = static_cast<uint32>(&leaf - exchange_.plan.leaves.data());
    leader_.send(Message::leader_row, bytes_of(LeaderRow{reader_.position().line, tuple->t_len, number}),
                 {reinterpret_cast<char*>(tuple->t_data), tuple->t_len});
    heap_freetuple(tuple);
}

// Returns false if the chunk is abandoned.
bool PageSink::store_batch(uint64 chunk, bool ends_chunk) {
    ErrorPosition& position = reader_.position();
    uint64 last_line = position.line;
    position.move_to(last_line);
    step_ = Step::writing;
    bool wanted = batch_.write(chunk, ends_chunk);
    step_ = Step::indexing;
    if (!wanted)
        return false;
    stored_count_ += batch_.rows().size();
    if (reports_stored_rows_)
        report_stored_rows();
    if (!exchange_.plan.indexes.empty() || !exchange_.plan.foreign_keys.empty())
        index_stored_rows();
    batch_.clear();
    doubtful_lines_.clear();
    position.move_to(last_line);
    return true;
}

void PageSink::report_stored_rows() {
    stored_rows_.clear();
    for (const HeapRow& row : batch_.rows()) {
        if (!leader_wants_addresses(exchange_.plan.leaves[row.leaf]))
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

void PageSink::index_stored_rows() {
    constexpr std::size_t rows_between_memory_checks = 64;
    std::span<const HeapRow> rows = batch_.rows();
    while (!rows.empty()) {
        std::span<const HeapRow> some = rows.first(std::min(rows.size(), rows_between_memory_checks));
        rows = rows.subspan(some.size());

        in_stage(Stage::index_keys, [&] {
            for (const HeapRow& row : some)
                index_row(row);
        });
        indexes_.limit_memory();
    }
}

void PageSink::index_row(const HeapRow& row) {
    CHECK_FOR_INTERRUPTS();
    Relation table = batch_.relation_of(row.leaf);
    TupleTableSlot*& slot = stored_row_slots_[row.leaf];
    if (unlikely(slot == nullptr))
        slot = ExecInitExtraTupleSlot(executor_.estate, RelationGetDescr(table), &TTSOpsHeapTuple);
    HeapTupleData tuple{row.size, row.tuple->t_ctid, RelationGetRelid(table), row.tuple};
    ExecStoreHeapTuple(&tuple, slot, false);

    reader_.position().line = row.line;
    MemoryContextReset(reader_.row_memory());
    MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
    const LeafPlan& leaf = exchange_.plan.leaves[row.leaf];
    if (unlikely(std::binary_search(doubtful_lines_.begin(), doubtful_lines_.end(), row.line)))
        index_doubtful_row(row, table, slot);
    else
        indexes_.add(leaf, table, slot, row.line);
    keys_.add(leaf, slot);
    MemoryContextSwitchTo(outer);
}

void PageSink::index_doubtful_row(const HeapRow& row, Relation table, TupleTableSlot* slot) {
    LeafPlan part = exchange_.plan.leaves[row.leaf];
    PlanRange all = part.indexes;
    for (uint32 number = all.first; number < all.end; number++) {
        part.indexes = {number, number + 1};
        if (screen_->takes_doubtful_row(exchange_.plan.indexes[number], slot))
            indexes_.add(part, table, slot, row.line);
    }
    leader_.send(Message::suspect, bytes_of(Suspect{row.line, all.first, row.tuple->t_ctid}));
}

void PageSink::drain() {
    indexes_.drain(exchange_.chunks.has_failed());
    if (keeps_row_texts_)
        row_texts_.flush();
    row_texts_.close();
    leader_.send(Message::drained);
}

void PageSink::close() {
    indexes_.close();
    batch_.close();
    if (screen_ != nullptr) {
        screen_->close();
        recovery_->close();
    }
}

} // namespace parallel_copy
