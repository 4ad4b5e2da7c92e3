// What on_conflict has in common with the clause of an INSERT: its indexes, its columns and its rights.
#pragma once

#include "model/load_plan.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

// Sets the plan's arbiters, and adds the rights that the INSERT would need to the table's entry.
std::span<const Oid> analyse_conflict_clause(ParseNamespaceItem* entry, Relation target, List* key_names,
                                             List* update_names, OnConflict action,
                                             std::span<const FieldPlan> fields);

// For the option update_columns.
std::span<const AttrNumber> find_update_columns(Oid target, List* names);
// Raises an error for one that the load does not give.
void check_update_columns(Relation target, List* names, std::span<const FieldPlan> loaded);

// Whether the index of a leaf is, or belongs to, one of the policy's.
bool is_arbiter(const Statement& statement, Oid index);

// Whether a load with on_conflict update may give the column at all.
bool suits_update(Relation target, List* key_names, const FieldPlan& field);

// Whether an update can set the column that the field gives.
bool is_set_by_update(Relation target, const FieldPlan& field);

} // namespace parallel_copy
