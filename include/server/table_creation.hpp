// For tables that a load creates if they are absent.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "nodes/primnodes.h"
}

namespace parallel_copy {

// Returns the table, locked for writing. If there is none, the caller is to create it, and other loads that
// look for it wait until the transaction ends.
Oid find_or_claim_table(const RangeVar* name);

// With its schema, and quoted. For a table that is absent, the schema is the one where it would be created.
const char* qualified_name(const RangeVar* name, Oid table);

} // namespace parallel_copy
