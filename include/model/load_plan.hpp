// All that the leader decides before a load, in a form that it can hand to workers.
#pragma once

#include "model/file_tally.hpp"
#include "model/input_plan.hpp"
#include "model/policy.hpp"
#include "model/route.hpp"
#include "model/value_watch.hpp"

namespace parallel_copy {

// The extension whose rules say where a table's rows go.
enum class Manager : uint8 { none, citus, timescaledb };

// What is asked of the planner.
struct Statement {
    Oid relation = InvalidOid;
    InputPlan input;
    Policy policy;
    Manager manager = Manager::none;

    // An update sets only the columns that its row gives, which the leader then reads from the row's text.
    bool updates_by_row_text() const {
        return policy.on_conflict == OnConflict::update && input.rows_choose_fields();
    }
    bool needs_whole_row_texts() const { return policy.rejects_rows || updates_by_row_text(); }
};

struct LoadPlan : Statement {
    Route route;
    CommandId command = InvalidCommandId;
    std::span<const char> nodes; // The range table, its permissions and the WHERE clause, as a C string.

    std::span<const WatchedColumn> watched_columns = {};
    // These are in the leader's memory. The second is null if no column is watched.
    FileTally* tally = nullptr;
    ValueWatch* watch = nullptr;

    bool settles_duplicates_in(const IndexPlan& index) const { return index.unique && policy.settles_rows(); }
    bool keeps_row_texts() const;
    // Whether the number of drawn values that a row takes depends on its data.
    bool demand_for_draws_varies() const;

    std::span<const char> serialize() const;
    // The result points into "bytes".
    static LoadPlan restore(const char* bytes);
};

} // namespace parallel_copy
