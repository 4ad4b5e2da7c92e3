// Decides a row's fate in the leader, as an INSERT of that row alone would, and writes it.
//
// It looks for what would refuse the row before writing, so that most rows need no subtransaction.
#pragma once

#include "model/reject.hpp"
#include "settle/foreign_keys.hpp"
#include "settle/hot_rows.hpp"
#include "settle/row_update.hpp"

namespace parallel_copy {

struct Fate {
    std::optional<RowChange> change; // Without either, the row is skipped.
    std::optional<Reject> reject;    // It lacks its line and text.
    bool is_unchanged = false;
    bool is_hot = false; // It has replaced a version that an update of ours wrote.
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

    // The same for a row in the table's slot, which is to update the one that a worker has found. Our
    // transaction must not have changed that. Returns nothing if another has.
    std::optional<Fate> update_found(SingleRowTable& table, const LeaderRow& found, std::string_view text,
                                     VersionEntries& entries);

    // Call when workers have stored rows.
    void begin_round() { hot_rows_.forget(); }
    // Since the last call.
    UpdateCounts take_counts() { return std::exchange(counts_, {}); }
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

    Attempt begin(SingleRowTable& table, TupleTableSlot* row, uint64 line, std::string_view text);
    void end(const Attempt& at, const std::optional<Fate>& fate);
    UpdateList assignments_for(const Attempt& at);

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
    UpdatedColumns* updated_;       // Null unless rows are updated.
    Array<SingleRowTable*> tables_; // By OID.
    HotRows hot_rows_;
    UpdateCounts counts_;
};

} // namespace parallel_copy
