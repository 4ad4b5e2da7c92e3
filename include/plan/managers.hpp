// Tells the tables of Citus and TimescaleDB from others.
#pragma once

#include "model/load_plan.hpp"

namespace parallel_copy {

// A version that cannot be asked is taken to manage every table, since its INSERT is right for any.
Manager manager_of(Relation table);

// Of a table that Citus manages. Invalid if it has none.
AttrNumber distribution_column_of(Relation table);

} // namespace parallel_copy
