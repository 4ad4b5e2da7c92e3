#include "run/batch_filler.hpp"

#include "server/bypass/table_attachment.hpp"

namespace parallel_copy {

BatchFiller::BatchFiller(const LoadPlan& plan, const Executor& executor, RowProgram& program, RowBatch& batch,
                         RowTextWriter* texts, KeyReporter& keys, const ChunkQueue& chunks, Outbox& leader)
    : plan_(plan), executor_(executor), program_(program), batch_(batch), texts_(texts), keys_(keys),
      chunks_(chunks), leader_(leader), places_(make_span<TupleDraft::Places>(plan.route.leaves.size())) {
    if (!plan.watched_columns.empty())
        watch_ = make<ValueWatch>(plan.watched_columns);
    if (plan.policy.settles_rows()) {
        screen_ = make<RowScreen>(plan, executor);
        recovery_ = make<RowRecovery>(program);
    }
}

void BatchFiller::rehearse(const Chunk& chunk) {
    program_.begin_rehearsal(chunk);
    auto rehearse = [&] { recovery_->contain([&] { return program_.rehearse_rows(), true; }); };
    if (!plan_.policy.rejects_rows)
        program_.rehearse_rows();
    while (program_.has_rows())
        recovery_->catch_reject(rehearse);
}

void BatchFiller::keep_text() {
    texts_->add(program_.position().line, program_.row_text());
}

bool BatchFiller::fill(uint64 chunk) {
    if (screen_ == nullptr)
        return add_rows<false>(chunk);

    bool wanted = true;
    auto add = [&] { wanted = add_rows<true>(chunk); };
    if (!plan_.policy.rejects_rows) {
        add();
    } else {
        while (std::optional<Reject> reject = recovery_->catch_reject(add)) {
            batch_.forget_unfinished_row();
            MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
            leader_.send(Message::rejected_row, pack_reject(*reject), reject->row.text);
            MemoryContextSwitchTo(outer);
        }
    }
    screen_->pause();
    return wanted;
}

// Returns false if the row has to take the general way.
[[gnu::always_inline]] inline bool BatchFiller::add_row_directly() {
    const LeafWriter& writer = *writer_for(executor_.target);
    TupleData data = batch_.place_data(writer);
    if (!program_.read_directly(data))
        return false;
    if (unlikely(texts_ != nullptr))
        keep_text();
    batch_.add(writer, data, program_.position().line);
    if (watch_ != nullptr)
        watch_->note_tuple(batch_.rows().back().tuple, batch_.rows().back().size,
                           RelationGetDescr(writer.relation));
    return true;
}

// Returns false if the row has to be formed from its values, which lie in the draft.
[[gnu::always_inline]] inline bool BatchFiller::add_draft(const LeafWriter& writer,
                                                          const TupleTableSlot& row) {
    TupleDraft& draft = program_.draft();
    const TupleDraft::Places places = places_[writer.number];
    const bool is_closed = !places.empty() && draft.close_gaps(places, writer.former.layout(), row);
    batch_.keep_room(draft.room_used());
    if (unlikely(!is_closed)) {
        program_.note_wasted_draft();
        return false;
    }
    HeapTupleHeader tuple = writer.former.add_header(draft.data, row.tts_isnull);
    batch_.add_formed({tuple, static_cast<uint32>(tuple->t_hoff + draft.data.size), writer.number,
                       program_.position().line});
    return true;
}

template <bool settles>
bool BatchFiller::add_rows(uint64 chunk) {
    auto step = [&](auto work) { return settles ? recovery_->contain(work) : work(); };
    while (program_.has_rows() && !batch_.is_full()) {
        CHECK_FOR_INTERRUPTS();
        if (unlikely(chunks_.is_abandoned(chunk)))
            return false;
        bool is_drafted = false;
        if (program_.may_read_directly()) {
            if (program_.needs_drafts())
                is_drafted = program_.draft_row(batch_.room());
            else if (add_row_directly())
                continue;
        }
        RoutedRow row{};
        if (!step([&]() __attribute__((always_inline)) { return program_.next(row, is_drafted); }))
            continue;

        LeafWriter* writer = writer_for(row.table);
        if (unlikely(texts_ != nullptr) &&
            (writer == nullptr || plan_.route.leaves[writer->number].keeps_row_texts))
            keep_text();
        if (unlikely(writer == nullptr)) {
            watch_row(row);
            send_row(*plan_.route.find_leaf(RelationGetRelid(row.table->ri_RelationDesc)), row.slot);
        } else if (step([&] { return program_.prepare(row); })) {
            watch_row(row);
            MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
            if ((!settles || passes_screen(plan_.route.leaves[writer->number], row)) &&
                !(is_drafted && add_draft(*writer, *row.slot)))
                batch_.add(*writer, row.slot->tts_values, row.slot->tts_isnull, program_.position().line);
            MemoryContextSwitchTo(outer);
        }
    }
    if (watch_ != nullptr)
        leader_.send(Message::value_ranges, bytes_of(watch_->ranges()));
    return true;
}

// Returns whether this process is to store the row.
bool BatchFiller::passes_screen(const LeafPlan& leaf, const RoutedRow& row) {
    using Destination = RowScreen::Destination;
    Destination destination = screen_->destination_of(leaf, row);
    if (destination == Destination::leader) {
        if (texts_ != nullptr && !leaf.keeps_row_texts)
            keep_text();
        keys_.add(leaf, row.slot);
        send_row(leaf, row.slot);
    } else if (destination == Destination::store_doubtful) {
        doubtful_lines_.push(program_.position().line);
    }
    return destination == Destination::store || destination == Destination::store_doubtful;
}

// Returns null for a foreign table.
inline LeafWriter* BatchFiller::writer_for(ResultRelInfo* table) {
    if (auto* writer = attached_to<LeafWriter>(table); likely(writer != nullptr))
        return writer;
    return open_writer(table);
}

LeafWriter* BatchFiller::open_writer(ResultRelInfo* table) {
    const LoadPlan& plan = plan_;
    const LeafPlan* leaf = plan.route.find_leaf(RelationGetRelid(table->ri_RelationDesc));
    // The leader has neither checked nor locked it. Stock COPY, too, routes by the partitions that it saw
    // first.
    if (leaf == nullptr)
        ereport(ERROR, errcode(ERRCODE_CHECK_VIOLATION),
                errmsg("no partition of relation \"%s\" found for row",
                       RelationGetRelationName(executor_.relation())),
                errdetail("Partition \"%s\" was attached after the load began.",
                          RelationGetRelationName(table->ri_RelationDesc)),
                errtable(executor_.relation()));
    if (leaf->sink == LeafSink::foreign)
        return nullptr;
    if (screen_ != nullptr)
        screen_->open_leaf(*leaf, table->ri_RelationDesc);

    LeafWriter* writer = &batch_.leaf(leaf - plan.route.leaves.data(), table->ri_RelationDesc);
    attach(table, writer);
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    places_[writer->number] = program_.draft().places_in(table, writer->former);
    MemoryContextSwitchTo(outer);
    return writer;
}

void BatchFiller::send_row(const LeafPlan& leaf, TupleTableSlot* row) {
    LeaderRow message{program_.position().line, 0, static_cast<uint32>(&leaf - plan_.route.leaves.data())};
    if (OidIsValid(leaf.probed_index))
        screen_->compare(row, plan_.updates_by_row_text() ? program_.row_text().text : "", message);
    if (message.likeness == Likeness::identical) {
        leader_.send(Message::leader_row, bytes_of(message));
        return;
    }
    HeapTuple tuple = ExecCopySlotHeapTuple(row);
    message.size = tuple->t_len;
    leader_.send(Message::leader_row, bytes_of(message),
                 {reinterpret_cast<char*>(tuple->t_data), tuple->t_len});
    heap_freetuple(tuple);
}

void BatchFiller::close() {
    if (screen_ != nullptr) {
        screen_->close();
        recovery_->close();
    }
}

} // namespace parallel_copy
