// Reads the rows of a reject table for a retry, and removes or updates them.
//
// It runs no statement. Names, rules, policies and cursors could each let others into one.
#pragma once

#include "model/reject.hpp"
#include "settle/reject_columns.hpp"

extern "C" {
#include "parser/parse_node.h"
#include "utils/tuplesort.h"
}

namespace parallel_copy {

struct StoredReject {
    bool is_from_same_input(const StoredReject& other) const;

    ItemPointerData place;
    int64 loaded_at;
    const char* target;
    const char* file; // May be null.
    uint64 line;
    std::string_view raw;
    std::optional<std::string_view> text;
    std::optional<int64> hash;
    std::optional<std::string_view> load; // A whole jsonb.

    // What has become of it.
    bool has_new_text = false;
    std::optional<Reject> error = {};
};

class RejectRows {
public:
    // Checks the caller's rights, and waits for any other retry of the table to end. "files" is a pattern for
    // LIKE, or null.
    RejectRows(Oid table, const char* files, bool is_trusted);

    Oid table() const { return RelationGetRelid(table_); }
    // Locks the next row in the order of the loads, and copies it to the current memory context.
    std::optional<StoredReject> next();
    // The last row comes again.
    void put_back(const StoredReject& row) { held_ = row.place; }
    // Removes those without an error.
    void write_back(std::span<const StoredReject> rows);
    void close();

private:
    void find_columns();
    void check_rights();
    void sort(const char* files);
    bool lock(ItemPointerData place);
    StoredReject read_locked();
    std::optional<Datum> value_of(reject_columns::Number column) const;
    const char* string_of(reject_columns::Number column) const;
    int64 number_in(reject_columns::Number column) const;
    void set_string(TupleTableSlot* row, reject_columns::Number column, const char* value) const;
    void fill(TupleTableSlot* row, const StoredReject& changes) const;

    Relation table_;
    bool is_trusted_;
    ParseState* parse_ = make_parsestate(nullptr);
    std::array<AttrNumber, reject_columns::all.size()> attributes_{};
    Snapshot snapshot_ = nullptr;
    TupleTableSlot* row_ = nullptr;
    TupleTableSlot* key_ = nullptr;
    Tuplesortstate* order_ = nullptr;
    std::optional<ItemPointerData> held_;
};

} // namespace parallel_copy
