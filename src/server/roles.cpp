#include "server/roles.hpp"

#include "server/versions/rights.hpp"

extern "C" {
#include "utils/syscache.h"
}

namespace parallel_copy {

bool can_become(Oid role, Oid other) {
    return versions::can_set_role(role, other);
}

Oid owner_of(Oid table) {
    HeapTuple entry = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
    if (!HeapTupleIsValid(entry))
        elog(ERROR, "cache lookup failed for relation %u", table);
    const Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(entry))->relowner;
    ReleaseSysCache(entry);
    return owner;
}

} // namespace parallel_copy
