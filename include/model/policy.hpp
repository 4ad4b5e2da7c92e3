// What a statement wants done with its rows.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

enum class OnConflict : uint8 { none, ignore, update };

struct Policy {
    bool freeze = false;
    bool skip_bad_rows = false; // The server's ON_ERROR ignore.
    bool rejects_rows = false;
    OnConflict on_conflict = OnConflict::none;
    std::span<const Oid> arbiters; // The target's indexes for on_conflict. None stands for all.
    // The loaded columns that an update sets. None stands for all.
    std::span<const AttrNumber> update_columns;
    bool skips_unchanged = false;

    bool lets_update_set(AttrNumber attribute) const {
        return update_columns.empty() || std::ranges::count(update_columns, attribute) > 0;
    }
    bool survives_bad_values() const { return skip_bad_rows || rejects_rows; }
    // Whether each row's constraints decide its fate before the next row's, and not the fate of the load.
    bool settles_rows() const { return rejects_rows || on_conflict != OnConflict::none; }
};

} // namespace parallel_copy
