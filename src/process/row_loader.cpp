#include "process/row_loader.hpp"

#include "rows/hints.hpp"
#include "server/subtransaction.hpp"
#include "server/triggers.hpp"

namespace parallel_copy {

RowLoader::RowLoader(const Exchange& exchange, const Executor& executor, MessageSink& leader)
    : plan_(exchange.plan), executor_(executor), leader_(leader), reader_(exchange, executor, leader),
      inserter_(executor, reader_.position(), exchange.shared->command, plan_.freeze,
                plan_.rejects_rows ? static_cast<PostponedTriggers*>(this) : nullptr),
      settler_(plan_, executor, nullptr) {
    if (plan_.rejects_rows)
        inserter_.send_rows_singly();
}

void RowLoader::load(const Chunk& chunk) {
    reader_.position().show();
    with_hints(plan_, executor_.relation(), reader_.position(), [&] { load_rows(chunk); });
    reader_.position().hide();
    leader_.send(Message::chunk_done,
                 bytes_of(reader_.counts(inserter_.take_count() + std::exchange(settled_, 0))));
}

void RowLoader::load_rows(const Chunk& chunk) {
    reader_.begin(chunk);
    while (reader_.has_rows()) {
        CHECK_FOR_INTERRUPTS();
        outcome_ = {};
        if (plan_.rejects_rows)
            load_row_or_reject();
        else
            load_row();
        queue_triggers();
    }
    inserter_.flush();
}

void RowLoader::load_row() {
    RoutedRow row{};
    if (!reader_.next(row) || !reader_.prepare(row))
        return;
    Relation table = row.table->ri_RelationDesc;
    if (!plan_.settles_rows() || !RELKIND_HAS_STORAGE(table->rd_rel->relkind)) {
        inserter_.insert(row);
        return;
    }

    ResourceOwner row_owner = std::exchange(CurrentResourceOwner, lasting_owner_);
    outcome_.table = &settler_.table_for(table);
    CurrentResourceOwner = row_owner;
    MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
    outcome_.fate = settler_.settle(*outcome_.table, row.slot, reader_.position().line);
    MemoryContextSwitchTo(outer);
}

// A rejected row must leave nothing, not even what its BEFORE triggers wrote.
void RowLoader::load_row_or_reject() {
    MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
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
        reject = reader_.reject_row(*error);
        if (!reject)
            ReThrowError(error);
        reader_.forget_function_state();
    }
    if (reject) {
        reject->line = reader_.position().line;
        reject->text = reader_.row_text();
        leader_.send(Message::rejected_row, pack_reject(*reject));
    }
    MemoryContextSwitchTo(outer);
}

void RowLoader::queue_triggers() {
    MemoryContext outer = MemoryContextSwitchTo(reader_.row_memory());
    if (outcome_.foreign_row)
        ExecARInsertTriggers(executor_.estate, outcome_.foreign_row->table, outcome_.foreign_row->slot, NIL,
                             executor_.modify->mt_transition_capture);
    if (outcome_.fate.change && outcome_.table->wants_events())
        outcome_.table->queue_event(*outcome_.fate.change);
    settled_ += outcome_.fate.change ? 1 : 0;
    MemoryContextSwitchTo(outer);
}

void RowLoader::close() {
    inserter_.close();
    settler_.close();
}

} // namespace parallel_copy
