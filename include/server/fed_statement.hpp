// Runs an INSERT ... SELECT over rows that we supply one by one.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

struct FedStatement {
    static constexpr const char* relation = "parallel_copy rows";

    const char* text; // It selects from the relation above, and gives every column in order.
    TupleDesc columns;
    // Sets the values and nulls of the empty slot and stores them, or leaves it empty at the end.
    ActionOn<TupleTableSlot*> supply;
    Bitmapset* inserted_columns; // Those for which the user needs the right.
    // Once this is set, the statement is run only for its errors. It fires no AFTER trigger, and the
    // transaction must then fail.
    const bool& is_given_up;

    // Returns the number of rows that it returns or, if it has no RETURNING, reports.
    uint64 run() const;
};

} // namespace parallel_copy
