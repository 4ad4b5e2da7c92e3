// Running SQL of our own, also over rows that we hold.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

extern "C" {
#include "executor/spi.h"
#include "tcop/utility.h"
#include "utils/tuplestore.h"
}

namespace parallel_copy {

// What the action allocates in the current memory context is freed afterwards.
void with_queries(Action action);

// Within such an action.
void run_query(const char* statement);

// Makes the rows a relation for the queries of the current action.
void register_rows(const char* name, TupleDesc columns, Tuplestorestate* rows);

// Runs a parsed statement through all utility hooks. Returns the number of rows that it reports.
uint64 run_utility(Node* statement, const char* text, ProcessUtilityContext context);

} // namespace parallel_copy
