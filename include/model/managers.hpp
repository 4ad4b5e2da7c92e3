// Tells the tables of Citus and TimescaleDB from others.
#pragma once

#include "model/load_plan.hpp"

namespace parallel_copy {

// A version that cannot be asked is taken to manage every table, since its INSERT is right for any.
Manager manager_of(Oid table);

bool citus_is_installed();

// For a table that a load writes besides its target. Citus cannot insert the rows of a named relation.
void refuse_citus_table(Oid table, const char* use);

// Of a table that Citus manages. Invalid if it has none.
AttrNumber distribution_column_of(Relation table);

} // namespace parallel_copy
