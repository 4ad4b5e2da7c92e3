// Where PostgreSQL 15 to 18 differ about rights.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "parser/parse_node.h"
#include "utils/acl.h"
}

namespace parallel_copy::versions {

inline bool can_set_role(Oid member, Oid role) {
#if PG_VERSION_NUM >= 160000
    return member_can_set_role(member, role);
#else
    return is_member_of_role(member, role);
#endif
}

inline List* permission_infos([[maybe_unused]] const ParseState* parse) {
#if PG_VERSION_NUM >= 160000
    return parse->p_rteperminfos;
#else
    return NIL;
#endif
}

} // namespace parallel_copy::versions
