// Queries that do nothing, by which the executor's hooks learn of a load.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

// Checks the rights that the range table needs. An auditing extension that watches that check expects to have
// seen a statement begin, so it is made by starting one.
void check_rights_in_query(const ParseState* parse);

// The server's check alone, for rights that the hooks have been shown already.
void check_rights_without_hooks(const ParseState* parse);

// Ends a query that has the statement's identifier and text, and this usage.
void report_as_query(const PlannedStmt& statement, const char* text, const Instrumentation& usage,
                     uint64 rows);

} // namespace parallel_copy
