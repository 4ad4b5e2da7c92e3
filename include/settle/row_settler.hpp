// Decides a row's fate in the leader, as an INSERT of that row alone would, and writes it.
//
// It looks for what would refuse the row before writing, so that most rows need no subtransaction.
#pragma once

#include "model/reject.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/hot_rows.hpp"
#include "settle/single_row_table.hpp"

namespace parallel_copy {

class KeyIndex;

struct Fate {
    std::optional<RowChange> change; // Without either, the row is skipped.
    std::optional<Reject> reject;    // It lacks its line and text.
};

class RowSettler {
public:
    // Without "keys", every foreign key is checked by its trigger.
    RowSettler(const LoadPlan& plan, const Executor& executor, ForeignKeyCheck* keys);

    // Call outside any subtransaction for a row.
    SingleRowTable& table_for(Relation relation);

    // The row has passed its BEFORE triggers and checks. On the rows route, the caller catches
    // the errors that reject it. Uses the current memory context for what it needs only meanwhile.
    // The text is needed if the plan updates_by_row_text().
    Fate settle(SingleRowTable& table, TupleTableSlot* row, uint64 line, std::string_view text);

    void close();

private:
    struct Attempt {
        SingleRowTable& table;
        const LeafPlan* leaf;
        TupleTableSlot* row;
        uint64 line;
        std::string_view text;
        bool is_doubtful; // An index may refuse it for something other than a conflict.
    };

    // These return nothing if another transaction got in between.
    std::optional<Fate> attempt(const Attempt& at);
    std::optional<Fate> resolve_conflict(const Attempt& at, ItemPointerData existing);
    std::optional<Fate> insert_unless_refused(const Attempt& at);
    std::optional<Fate> insert(const Attempt& at, List* needless_triggers, bool guarded);

    std::optional<Reject> find_violated_index(const Attempt& at) const;
    template <class Write>
    std::optional<Fate> guard(const Attempt& at, bool needed, Write write);

    const LoadPlan& plan_;
    const Executor& executor_;
    ForeignKeyCheck* keys_;
    KeyIndex* json_keys_;           // Null unless the plan updates_by_row_text().
    Array<SingleRowTable*> tables_; // By OID.
    Array<FieldPlan> loaded_columns_;
    HotRows hot_rows_;
};

} // namespace parallel_copy
