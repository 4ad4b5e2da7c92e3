// Chooses the queries that show what a load stored.
#include "draft.hpp"

namespace differential {
namespace {

std::string row_image(const Draft& draft) {
    Strings parts = {"r.tableoid::regclass", "r"};
    for (const Column& column : draft.columns) {
        const Family family = column.type.family;
        if (column.is_virtual)
            continue;
        // Sizes show header forms, padding and compression.
        if (family == Family::string || family == Family::bytea || family == Family::numeric)
            parts.push_back(fill("pg_column_size({})", {column.name}));
        // The binary form adds a numeric's scale and weight, and the bits of a NaN.
        if (family == Family::numeric)
            parts.push_back(fill("numeric_send({})", {column.name}));
        if (family == Family::floating)
            parts.push_back(fill("{}send({})", {column.type.sql, column.name}));
    }
    return join(parts, ", ");
}

} // namespace

void choose_probes(Draft& draft) {
    Case& result = draft.result;
    result.row_image = row_image(draft);
    if (draft.defines("INDEX") || draft.defines(" ADD "))
        result.probes.push_back(fill(
            "SELECT c.relname, {}.bt_index_check(c.oid, true) FROM pg_index i JOIN pg_class c ON c.oid = "
            "i.indexrelid WHERE i.indrelid = ANY ('{{}}'::regclass[]) AND c.relam = "
            "(SELECT oid FROM pg_am WHERE amname = 'btree') ORDER BY 1",
            {draft.server.amcheck_schema, join(draft.leaves, ",")}));

    for (const std::string& sequence : draft.sequences)
        result.success_probes.push_back(
            fill("SELECT last_value, is_called, value_or_sqlstate('currval(''{}'')'), "
                 "value_or_sqlstate('lastval()') FROM {}",
                 {sequence, sequence}));
    // Only the next value shows what the session's cache holds.
    for (const std::string& sequence : draft.sequences)
        result.success_probes.push_back(fill("SELECT value_or_sqlstate('nextval(''{}'')')", {sequence}));
}

} // namespace differential
