// Column defaults, with their calls of sequences, clocks and random() taken out for the leader to make.
#pragma once

#include "model/route.hpp"

namespace parallel_copy {

// Returns the default that the load may evaluate for the column, or null.
Expr* planned_default(Relation table, AttrNumber attribute, const InputPlan& plan);

// Turns each such call that the default always makes into an executor parameter, whose number is the
// call's position in "uses". A call that depends on a condition stays.
Expr* extract_draws(Expr* expression, AttrNumber attribute, Array<Draw>& uses);

// These are for an expression whose draws have been extracted.

// Whether one evaluation can serve all rows. Only the server's own functions are known to do nothing but
// return.
bool is_constant_in_statement(Expr* expression);
// If it is a drawn integer, at most cast to a narrower one: the largest that it takes. Else 0.
int64 largest_plain_draw(Expr* expression);

} // namespace parallel_copy
