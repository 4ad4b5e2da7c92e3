// Proof that a description was written by a load, and for this reject table.
//
// Anyone who may write a reject table can put anything there. So each load also leaves a digest of its
// description in a materialized view of the extension, which no statement can write, and which neither
// publications nor dumps include.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// "description" is a jsonb. It does nothing in a database without the extension.
void seal(Oid rejects, const char* target, Datum description);
bool is_sealed(Oid rejects, const char* target, Datum description);

} // namespace parallel_copy
