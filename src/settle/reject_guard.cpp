#include "settle/reject_guard.hpp"

#include "server/roles.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_index.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

template <class Test>
bool entry_passes(int cache, Oid id, Test test) {
    HeapTuple entry = SearchSysCache1(cache, ObjectIdGetDatum(id));
    if (!HeapTupleIsValid(entry))
        elog(ERROR, "cache lookup failed for object %u", id);
    const bool passes = test(entry);
    ReleaseSysCache(entry);
    return passes;
}

// The catalogs do not say who has made a trigger. While nothing was ever granted, it was the table's owner.
bool is_own(Relation table, const Trigger& trigger) {
    return can_become(table->rd_rel->relowner, GetUserId()) && trigger.tgqual == nullptr &&
           entry_passes(
               RELOID, RelationGetRelid(table),
               [](HeapTuple entry) { return heap_attisnull(entry, Anum_pg_class_relacl, nullptr); }) &&
           entry_passes(PROCOID, trigger.tgfoid, [](HeapTuple entry) {
               return can_become(reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry))->proowner, GetUserId());
           });
}

void check_trigger(Relation table, const Trigger& trigger, bool is_trusted) {
    if (trigger.tgenabled == TRIGGER_DISABLED ||
        !(TRIGGER_FOR_UPDATE(trigger.tgtype) || TRIGGER_FOR_DELETE(trigger.tgtype)) ||
        (trigger.tgisinternal && RI_FKey_trigger_type(trigger.tgfoid) == RI_TRIGGER_FK))
        return;
    const bool can_fire = TRIGGER_FOR_ROW(trigger.tgtype) && TRIGGER_FOR_AFTER(trigger.tgtype) &&
                          trigger.tgoldtable == nullptr && trigger.tgnewtable == nullptr;
    if (!can_fire || !(is_trusted || is_own(table, trigger)))
        ereport(ERROR, errcode(can_fire ? ERRCODE_INSUFFICIENT_PRIVILEGE : ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot retry reject table \"%s\", as it has trigger \"%s\"",
                       RelationGetRelationName(table), trigger.tgname),
                can_fire ? errdetail("It would run with your rights, and someone else may have made it.")
                         : errdetail("For UPDATE and DELETE, only AFTER ROW triggers are supported."),
                errhint("Disable the trigger%s.", can_fire ? ", or give trust => true" : ""));
}

// Opening an index would already evaluate parts of its expressions.
bool is_plain_index(Oid index) {
    return entry_passes(INDEXRELID, index, [](HeapTuple entry) {
        return heap_attisnull(entry, Anum_pg_index_indexprs, nullptr) &&
               heap_attisnull(entry, Anum_pg_index_indpred, nullptr);
    });
}

// Null if there is nothing.
const char* what_may_run_code(Relation table) {
    TupleDesc columns = RelationGetDescr(table);
    if (columns->constr != nullptr && columns->constr->num_check > 0)
        return "a check constraint";
    if (table->rd_rel->relispartition)
        return "a partition constraint";
    for (int i = 0; i < columns->natts; i++) {
        Form_pg_attribute column = TupleDescAttr(columns, i);
        if (column->attgenerated && !column->attisdropped)
            return "a generated column";
        if (column->atttypid >= FirstGenbkiObjectId && !type_is_enum(column->atttypid))
            return "a column of a type that is not built in";
    }
    ListCell* cell = nullptr;
    foreach (cell, RelationGetIndexList(table)) {
        if (!is_plain_index(lfirst_oid(cell)))
            return "an index with an expression";
    }
    return nullptr;
}

} // namespace

void refuse_code_of_others(Relation table, bool is_trusted) {
    if (table->rd_rules != nullptr)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot retry reject table \"%s\", as it has a rule", RelationGetRelationName(table)));
    for (int i = 0; table->trigdesc != nullptr && i < table->trigdesc->numtriggers; i++) {
        // Looking at the catalogs may rebuild the table's list.
        Trigger trigger = table->trigdesc->triggers[i];
        trigger.tgname = pstrdup(trigger.tgname);
        check_trigger(table, trigger, is_trusted);
    }
    if (is_trusted || can_become(table->rd_rel->relowner, GetUserId()))
        return;
    if (const char* what = what_may_run_code(table))
        ereport(
            ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("cannot retry reject table \"%s\", as it has %s", RelationGetRelationName(table), what),
            errdetail("That could run code of role \"%s\" with your rights.",
                      GetUserNameFromId(table->rd_rel->relowner, false)),
            errhint("Retry as that role, or give trust => true."));
}

} // namespace parallel_copy
