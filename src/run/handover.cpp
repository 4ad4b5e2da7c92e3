#include "run/handover.hpp"

#include "server/subtransaction.hpp"
#include "server/triggers.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

// Returns false if the row is skipped or excluded.
bool Handover::read_row() {
    RoutedRow row{};
    if (!program_.next(row))
        return false;
    const AttrNumber key = handover_.distribution_column;
    if (key != InvalidAttrNumber && row.slot->tts_isnull[key - 1])
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("the partition column of table %s cannot be NULL",
                       quote_qualified_identifier(get_namespace_name(RelationGetNamespace(target_)),
                                                  RelationGetRelationName(target_))));
    if (handover_.checks_rows && !has_before_row_triggers(row.table->ri_TrigDesc))
        program_.prepare(row);
    return true;
}

std::optional<Reject> Handover::catch_reject(Action read) {
    if (plan_.route.batches_freely)
        return recovery_.catch_reject([&] { recovery_.contain([&] { return read(), true; }); });

    ErrorData* error = try_in_subtransaction(read);
    if (error == nullptr)
        return std::nullopt;
    std::optional<Reject> reject = program_.reject_row(*error);
    if (!reject)
        ReThrowError(error);
    program_.forget_function_state();
    return reject;
}

void Handover::load_next_row() {
    bool is_wanted = false;
    auto read = [&] { is_wanted = read_row(); };
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    if (!plan_.policy.rejects_rows)
        read();
    else if (const std::optional<Reject> reject = catch_reject(read))
        leader_.send(Message::rejected_row, pack_reject(*reject), reject->row.text);
    MemoryContextSwitchTo(outer);
    if (!is_wanted)
        return;
    if (plan_.watch != nullptr)
        plan_.watch->note_row(program_.values());
    rows_.add(program_.values(), program_.position().line,
              plan_.updates_by_row_text() ? program_.row_text().text : "");
}

void Handover::close() {
    rows_.close();
    recovery_.close();
}

} // namespace parallel_copy
