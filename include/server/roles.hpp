// Which roles may run each other's code.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

// If so, "role" gains nothing by code that "other" runs for it.
bool can_become(Oid role, Oid other);

Oid owner_of(Oid table);

} // namespace parallel_copy
