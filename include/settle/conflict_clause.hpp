// What on_conflict has in common with the clause of an INSERT: its indexes, its columns and its rights.
#pragma once

#include "model/load_plan.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

// Sets the plan's arbiters, and adds the rights that the INSERT would need to the table's entry.
std::span<const Oid> analyse_conflict_clause(ParseNamespaceItem* entry, Relation target, List* key_names,
                                             OnConflict action, std::span<const FieldPlan> fields);

// Whether a load with on_conflict update may give the column at all.
bool suits_update(Relation target, List* key_names, const FieldPlan& field);

// Whether an update sets the column that the field gives.
bool is_set_by_update(Relation target, const FieldPlan& field);

} // namespace parallel_copy
