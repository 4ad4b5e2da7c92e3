// The casts that take the values of a format with types of its own to the types of columns.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// The assignment cast of a CaseTestExpr. Null if there is none, or only one through text.
Node* assignment_cast(Oid source, Oid target, int32 typmod);

// Those that values may need on their way into a column of this type, or into its elements.
List* possible_casts(Oid type);

// Whether any of them was made by CREATE CAST. Even one between built-in types may run any code.
bool may_need_added_cast(Oid type);

} // namespace parallel_copy
