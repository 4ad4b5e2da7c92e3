// Proof that a description was written by a load, and for this reject table.
//
// Anyone who may write a reject table can put anything there. So each load also leaves a digest of its
// description in a table of the extension, which no user can write. It holds no secret, so anyone may dump
// it.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// "description" is a jsonb. It does nothing in a database without the extension.
void seal(Oid rejects, const char* target, Datum description);
bool is_sealed(Oid rejects, const char* target, Datum description);

} // namespace parallel_copy
