#include "run/row_sink.hpp"

#include "format/format.hpp"
#include "format/text/hints.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/subtransaction.hpp"

extern "C" {
#include "commands/trigger.h"
#include "optimizer/optimizer.h"
}

namespace parallel_copy {
namespace {

// The executor does this for the first row, and would take its half-built state for whole after an error.
void fold_constants(Relation table) {
    TupleDesc columns = CreateTupleDescCopyConstr(RelationGetDescr(table));
    if (columns->constr == nullptr)
        return;
    for (const ConstrCheck& check : std::span(columns->constr->check, columns->constr->num_check))
        expression_planner(static_cast<Expr*>(stringToNode(check.ccbin)));
    for (const AttrDefault& value : std::span(columns->constr->defval, columns->constr->num_defval)) {
        if (TupleDescAttr(columns, value.adnum - 1)->attgenerated)
            expression_planner(static_cast<Expr*>(stringToNode(value.adbin)));
    }
}

RowReader* make_relay_reader(const ReaderContext& context) {
    return make<RelayReader>(context, format_of(context.statement.input).make_reader);
}

} // namespace

RowSink::RowSink(SharedLoad& load, const Executor& executor, Input& input, Outbox& leader)
    : plan_(load.plan), executor_(executor), input_(input), chunks_(load.chunks), leader_(leader),
      program_(plan_, executor,
               plan_.route.workers_decode ? make_relay_reader : format_of(plan_.input).make_reader,
               load.chunks, load.draws, leader),
      inserter_(plan_, executor, program_.position(),
                plan_.policy.rejects_rows ? static_cast<PostponedTriggers*>(this) : nullptr),
      settler_(plan_, executor, nullptr),
      handover_(plan_.route.handover
                    ? make<Handover>(plan_, *plan_.route.handover, executor, program_, leader)
                    : nullptr) {}

void RowSink::load(const Chunk& chunk) {
    run(Stage::parse, [&] {
        begin(chunk);
        if (plan_.route.workers_decode) // But none has started.
            relay_reader().take_over(false);
        load_other_rows();
    });
    leader_.send(Message::chunk_done, bytes_of(end()));
}

void RowSink::with_position(Stage stage, Action work) {
    program_.position().show();
    with_hints(plan_.input, executor_.relation(), program_.position(), [&] { in_stage(stage, work); });
    program_.position().hide();
}

void RowSink::run(Stage stage, Action work) {
    if (!input_.file().is_compressed() && !plan_.route.batches_freely) {
        with_position(stage, work);
    } else if (ErrorData* error = catch_data_error([&] { with_position(stage, work); })) {
        input_.file().check_for_damage();
        if (handover_ != nullptr)
            try_out_held_rows();
        else if (!inserter_.is_in_wrapper())
            drain();
        ReThrowError(error);
    }
}

void RowSink::load_next_row() {
    CHECK_FOR_INTERRUPTS();
    if (handover_ != nullptr) {
        handover_->load_next_row();
        return;
    }
    if (!plan_.policy.settles_rows()) {
        load_row();
        return;
    }
    outcome_ = {};
    if (plan_.policy.rejects_rows)
        load_row_or_reject();
    else
        load_row();
    queue_triggers();
}

void RowSink::load_other_rows() {
    while (program_.has_rows() && !chunks_.has_failed())
        load_next_row();
    program_.end();
}

ChunkDone RowSink::end() {
    program_.release_large_row();
    if (handover_ != nullptr)
        leader_.send(Message::rows_done, bytes_of(handover_->rows().take_counts()));
    ChunkDone counts = program_.counts(inserter_.take_count() + std::exchange(settled_, 0));
    counts.updates = settler_.take_counts();
    return counts;
}

void RowSink::load_row() {
    RoutedRow row{};
    if (!program_.next(row))
        return;
    Relation table = row.table->ri_RelationDesc;
    if (plan_.policy.rejects_rows)
        meet_table(table);
    inserter_.approach(row.table);
    if (!program_.prepare(row))
        return;
    if (plan_.watch != nullptr)
        plan_.watch->note_row(row.slot);
    if (!plan_.policy.settles_rows() || !RELKIND_HAS_STORAGE(table->rd_rel->relkind)) {
        // A wrapper sets no remote savepoint for the row's subtransaction, so the remote transaction does not
        // survive an error.
        outcome_.may_reject = row.table->ri_FdwRoutine == nullptr;
        inserter_.insert(row);
        return;
    }

    outcome_.may_reject = false;
    ResourceOwner row_owner = std::exchange(CurrentResourceOwner, lasting_owner_);
    outcome_.table = &settler_.table_for(table);
    CurrentResourceOwner = row_owner;
    outcome_.may_reject = true;
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    // For the text of a binary row, the leader would decode again what a worker has.
    const std::string_view text = plan_.updates_by_row_text() ? program_.row_text().text : "";
    outcome_.fate = settler_.settle(*outcome_.table, row.slot, program_.position().line, text);
    MemoryContextSwitchTo(outer);
}

void RowSink::meet_table(Relation table) {
    Oid id = RelationGetRelid(table);
    if (std::binary_search(met_tables_.begin(), met_tables_.end(), id))
        return;
    outcome_.may_reject = false;
    fold_constants(table);
    outcome_.may_reject = true;
    met_tables_.push(id);
    std::sort(met_tables_.begin(), met_tables_.end());
}

// A rejected row must leave nothing, not even what its BEFORE triggers wrote.
void RowSink::load_row_or_reject() {
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    bool refused = false;
    auto load = [&] {
        load_row();
        refused = outcome_.fate.reject.has_value();
        if (outcome_.table != nullptr)
            outcome_.table->release_pins();
    };
    ErrorData* error = try_in_subtransaction(load, &refused);

    std::optional<Reject> reject = outcome_.fate.reject;
    if (error != nullptr) {
        if (outcome_.table != nullptr)
            outcome_.table->forget_pins();
        reject = outcome_.may_reject ? program_.reject_row(*error) : std::nullopt;
        if (!reject)
            ReThrowError(error);
        program_.forget_function_state();
    }
    if (reject) {
        reject->line = program_.position().line;
        reject->row = program_.row_text();
        leader_.send(Message::rejected_row, pack_reject(*reject), reject->row.text);
    }
    MemoryContextSwitchTo(outer);
}

void RowSink::queue_triggers() {
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    if (outcome_.foreign_row)
        ExecARInsertTriggers(executor_.estate, outcome_.foreign_row->table, outcome_.foreign_row->slot, NIL,
                             executor_.modify->mt_transition_capture);
    if (outcome_.fate.change)
        plan_.tally->add(program_.position().line, {.stored = 1});
    if (outcome_.fate.change && outcome_.table->wants_events())
        outcome_.table->queue_event(*outcome_.fate.change);
    settled_ += outcome_.fate.change ? 1 : 0;
    MemoryContextSwitchTo(outer);
}

// By now stock COPY has tried to read one more line.
void RowSink::flush() {
    program_.position().move_to(program_.position().line + 1);
    with_position(Stage::heap, [&] { inserter_.flush(); });
    leader_.send(Message::rows_done, bytes_of(ChunkDone{.stored = inserter_.take_count()}));
}

void RowSink::try_out_held_rows() {
    if (plan_.route.batches_freely)
        handover_->rows().try_out();
}

void RowSink::drain() {
    if (handover_ != nullptr && chunks_.has_failed())
        try_out_held_rows();
    else if (plan_.route.batches_freely)
        flush();
}

void RowSink::close() {
    if (handover_ != nullptr) {
        in_stage(Stage::heap, [&] { handover_->close(); });
        leader_.send(Message::rows_done, bytes_of(handover_->rows().take_counts()));
    }
    flush();
    inserter_.release();
    settler_.close();
}

} // namespace parallel_copy
