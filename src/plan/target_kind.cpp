#include "plan/planner.hpp"

#include "server/triggers.hpp"

extern "C" {
#include "utils/acl.h"
#include "utils/rls.h"
}

namespace parallel_copy {

bool may_insert_any_column(Oid table) {
    return pg_class_aclcheck(table, GetUserId(), ACL_INSERT) == ACLCHECK_OK ||
           pg_attribute_aclcheck_all(table, GetUserId(), ACL_INSERT, ACLMASK_ANY) == ACLCHECK_OK;
}

bool accepts_rows(Relation target) {
    char kind = target->rd_rel->relkind;
    return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE || kind == RELKIND_FOREIGN_TABLE ||
           has_instead_triggers(target->trigdesc);
}

bool is_indirect(Relation target) {
    char kind = target->rd_rel->relkind;
    return (kind == RELKIND_VIEW || kind == RELKIND_FOREIGN_TABLE) && accepts_rows(target);
}

Obstacle check_target_kind(Relation target) {
    switch (target->rd_rel->relkind) {
    case RELKIND_RELATION:
    case RELKIND_PARTITIONED_TABLE:
        break;
    case RELKIND_VIEW:
        return {"it is a view", "Load the tables behind the view."};
    case RELKIND_FOREIGN_TABLE:
        return {"it is a foreign table", "Run the load on the foreign server."};
    default:
        return {"it is not a table", "Load a table."};
    }
    if (check_enable_rls(RelationGetRelid(target), InvalidOid, true) == RLS_ENABLED)
        return {"row-level security applies, under which COPY FROM is refused",
                "Load it as a role that bypasses the policies."};
    if (RELATION_IS_OTHER_TEMP(target))
        return {"it is a temporary table of another connection", "Run the load in that connection."};
    return {};
}

} // namespace parallel_copy
