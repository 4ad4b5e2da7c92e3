#include "run/row_sink.hpp"

#include "format/format.hpp"
#include "format/text/hints.hpp"
#include "rows/relay_reader.hpp"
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
    return make<RelayReader>(context, *format_of(context.statement.input).make_reader(context));
}

} // namespace

RowSink::RowSink(SharedLoad& load, const Executor& executor, Input& input, Outbox& leader)
    : plan_(load.plan), executor_(executor), input_(input), chunks_(load.chunks), leader_(leader),
      program_(plan_, executor,
               plan_.route.workers_decode ? make_relay_reader : format_of(plan_.input).make_reader,
               load.chunks, load.draws, leader),
      inserter_(executor, program_.position(), plan_.command, plan_.policy.freeze,
                plan_.policy.rejects_rows ? static_cast<PostponedTriggers*>(this) : nullptr),
      settler_(plan_, executor, nullptr) {
    if (plan_.policy.rejects_rows)
        inserter_.send_rows_singly();
}

void RowSink::load(const Chunk& chunk) {
    leader_.send(Message::chunk_done, bytes_of(load_part(chunk, nullptr)));
}

ChunkDone RowSink::load_part(const Chunk& part, const DecodedRow* decoded) {
    if (decoded != nullptr)
        static_cast<RelayReader&>(program_.reader()).supply(decoded);
    auto load_all = [&] {
        program_.position().show();
        with_hints(plan_.input, executor_.relation(), program_.position(),
                   [&] { in_stage(Stage::parse, [&] { load_rows(part); }); });
        program_.position().hide();
        program_.release_large_row();
    };
    if (!input_.file().is_compressed()) {
        load_all();
    } else if (ErrorData* error = catch_data_error(load_all)) {
        input_.file().check_for_damage();
        ReThrowError(error);
    }
    return program_.counts(inserter_.take_count() + std::exchange(settled_, 0));
}

void RowSink::load_rows(const Chunk& chunk) {
    program_.begin(chunk);
    while (program_.has_rows() && !chunks_.has_failed()) {
        CHECK_FOR_INTERRUPTS();
        outcome_ = {};
        if (plan_.policy.rejects_rows)
            load_row_or_reject();
        else
            load_row();
        queue_triggers();
    }
    program_.end();
    inserter_.flush();
}

void RowSink::load_row() {
    RoutedRow row{};
    if (!program_.next(row))
        return;
    Relation table = row.table->ri_RelationDesc;
    if (plan_.policy.rejects_rows)
        meet_table(table);
    if (!program_.prepare(row))
        return;
    if (!plan_.policy.settles_rows() || !RELKIND_HAS_STORAGE(table->rd_rel->relkind)) {
        insert_unsettled(row);
        return;
    }

    outcome_.may_reject = false;
    ResourceOwner row_owner = std::exchange(CurrentResourceOwner, lasting_owner_);
    outcome_.table = &settler_.table_for(table);
    CurrentResourceOwner = row_owner;
    outcome_.may_reject = true;
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    outcome_.fate =
        settler_.settle(*outcome_.table, row.slot, program_.position().line, program_.row_text().text);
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

// A foreign data wrapper keeps state in the current memory context. It sets no remote savepoint for the row's
// subtransaction, so the remote transaction does not survive an error.
void RowSink::insert_unsettled(const RoutedRow& row) {
    outcome_.may_reject = row.table->ri_FdwRoutine == nullptr;
    MemoryContext outer = MemoryContextSwitchTo(executor_.estate->es_query_cxt);
    inserter_.insert(row);
    MemoryContextSwitchTo(outer);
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
    if (outcome_.fate.change && outcome_.table->wants_events())
        outcome_.table->queue_event(*outcome_.fate.change);
    settled_ += outcome_.fate.change ? 1 : 0;
    MemoryContextSwitchTo(outer);
}

void RowSink::close() {
    inserter_.close();
    settler_.close();
}

} // namespace parallel_copy
