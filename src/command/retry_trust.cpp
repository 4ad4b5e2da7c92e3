#include "command/retry_trust.hpp"

#include "server/roles.hpp"
#include "server/versions/common.hpp"
#include "settle/seals.hpp"

extern "C" {
#include "access/table.h"
#include "catalog/namespace.h"
#include "commands/trigger.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

struct Wording {
    const char* reason;
    const char* hint;
};

constexpr const char* trust_hint = "If you have checked \"target\" and \"parallel_copy_load\", give trust => "
                                   "true to follow them with your rights.";

constexpr std::array<Wording, refusal_count> wordings{{
    {"their load is not described", "Give the COPY statement that reads them as the second argument."},
    {"their description is not known to come from a load into this reject table", trust_hint},
    {"their target does not exist", "Set \"target\" to its new name, and give trust => true."},
    {"their target or the reject table has a new owner", trust_hint},
    {"they were loaded by a role that you cannot act as", "Retry as that role, or as a superuser."},
}};

// A table of that name may have been made by someone else since.
bool is_still_safe(Oid table, const char* former_owner, Oid author) {
    const Oid owner = owner_of(table);
    return std::strcmp(GetUserNameFromId(owner, false), former_owner) == 0 || can_become(owner, author);
}

// At the commit they would run as the caller, so a restricted operation may leave none.
void make_constraints_immediate(Oid target) {
    Relation table = table_open(target, NoLock);
    List* constraints = NIL;
    for (int i = 0; table->trigdesc != nullptr && i < table->trigdesc->numtriggers; i++) {
        if (table->trigdesc->triggers[i].tgdeferrable)
            constraints = list_append_unique_oid(constraints, table->trigdesc->triggers[i].tgconstraint);
    }
    table_close(table, NoLock);

    auto* statement = makeNode(ConstraintsSetStmt);
    ListCell* cell = nullptr;
    foreach (cell, constraints) {
        HeapTuple entry = SearchSysCache1(CONSTROID, ObjectIdGetDatum(lfirst_oid(cell)));
        if (!HeapTupleIsValid(entry))
            continue;
        const auto* constraint = reinterpret_cast<Form_pg_constraint>(GETSTRUCT(entry));
        statement->constraints =
            lappend(statement->constraints, makeRangeVar(get_namespace_name(constraint->connamespace),
                                                         pstrdup(NameStr(constraint->conname)), -1));
        ReleaseSysCache(entry);
    }
    if (statement->constraints != NIL)
        AfterTriggerSetState(statement);
}

} // namespace

void warn_of(Refusal refusal, uint64 rows) {
    const auto [reason, hint] = wordings[static_cast<std::size_t>(refusal)];
    ereport(WARNING,
            errmsg_plural(UINT64_FORMAT " row was not retried", UINT64_FORMAT " rows were not retried", rows,
                          rows),
            errdetail("Rows are left as they are if %s.", reason), errhint("%s", hint));
}

Mandate mandate_for(const StoredReject& row, Oid rejects, bool is_trusted) {
    const Datum json = PointerGetDatum(row.load.value_or("").data());
    if (!is_trusted && !is_sealed(rejects, row.target, json))
        return {Refusal::no_seal};
    Mandate mandate{.description = LoadDescription::from_json(json)};

    // The load's expressions, target and search path are its author's code.
    const Oid author = is_trusted ? GetUserId() : get_role_oid(mandate.description.role, true);
    if (!OidIsValid(author))
        return {Refusal::no_seal};
    if (!can_become(author, GetUserId()))
        mandate.role = author;
    if (!can_become(GetUserId(), mandate.role))
        return {Refusal::other_role};
    // After SET ROLE, code could go back to the connection's own.
    mandate.is_restricted =
        !is_trusted && (mandate.role != GetUserId() || !can_become(author, GetAuthenticatedUserId()));

    mandate.target = RangeVarGetRelid(makeRangeVarFromNameList(versions::parse_qualified_name(row.target)),
                                      RowExclusiveLock, true);
    if (!OidIsValid(mandate.target))
        return {Refusal::no_target};
    if (!is_trusted && !(is_still_safe(mandate.target, mandate.description.target_owner, author) &&
                         is_still_safe(rejects, mandate.description.rejects_owner, author)))
        return {Refusal::new_owner};
    return mandate;
}

// An error restores both the user and the settings.
void Mandate::run(Action load) const {
    if (is_restricted)
        make_constraints_immediate(target);
    Oid caller = InvalidOid;
    int context = 0;
    GetUserIdAndSecContext(&caller, &context);
    SetUserIdAndSecContext(role, context | (is_restricted ? SECURITY_RESTRICTED_OPERATION : 0));
    const int nest_level = NewGUCNestLevel();
    load();
    AtEOXact_GUC(false, nest_level);
    SetUserIdAndSecContext(caller, context);
}

} // namespace parallel_copy
