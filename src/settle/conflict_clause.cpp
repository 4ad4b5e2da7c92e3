#include "settle/conflict_clause.hpp"

#include "server/versions/common.hpp"
#include "server/versions/update.hpp"

extern "C" {
#include "access/genam.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/index.h"
#include "catalog/partition.h"
#include "nodes/makefuncs.h"
#include "optimizer/plancat.h"
#include "parser/analyze.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

Form_pg_attribute column_of(Relation table, int attribute) {
    return TupleDescAttr(RelationGetDescr(table), attribute - 1);
}

List* primary_key_of(Relation target) {
    Oid constraint = InvalidOid;
    Bitmapset* columns = get_primary_key_attnos(RelationGetRelid(target), true, &constraint);
    if (columns == nullptr)
        ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
                errmsg("on_conflict update needs a key, and \"%s\" has no primary key",
                       RelationGetRelationName(target)),
                errhint("Give the columns of a unique index as conflict_key."));
    List* attributes = NIL;
    for (int member = -1; (member = bms_next_member(columns, member)) >= 0;)
        attributes = lappend_int(attributes, member + FirstLowInvalidHeapAttributeNumber);
    return attributes;
}

List* attributes_named(Oid target, List* names) {
    List* attributes = NIL;
    ListCell* cell = nullptr;
    foreach (cell, names) {
        const char* name = strVal(lfirst(cell));
        AttrNumber attribute = get_attnum(target, name);
        if (attribute <= 0)
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                    errmsg("column \"%s\" of relation \"%s\" does not exist", name, get_rel_name(target)));
        attributes = lappend_int(attributes, attribute);
    }
    return attributes;
}

// The server analyses INSERT INTO target DEFAULT VALUES ON CONFLICT (key) DO NOTHING.
List* infer_arbiters(Relation target, List* key) {
    OnConflictClause* clause = makeNode(OnConflictClause);
    clause->action = ONCONFLICT_NOTHING;
    clause->location = -1;
    if (key != NIL) {
        clause->infer = makeNode(InferClause);
        clause->infer->location = -1;
    }
    ListCell* cell = nullptr;
    foreach (cell, key) {
        IndexElem* element = makeNode(IndexElem);
        element->name = pstrdup(NameStr(column_of(target, lfirst_int(cell))->attname));
        clause->infer->indexElems = lappend(clause->infer->indexElems, element);
    }

    InsertStmt* insert = makeNode(InsertStmt);
    insert->relation = makeRangeVar(get_namespace_name(RelationGetNamespace(target)),
                                    pstrdup(RelationGetRelationName(target)), -1);
    insert->onConflictClause = clause;
    PlannerInfo* root = makeNode(PlannerInfo);
    root->glob = makeNode(PlannerGlobal);
    ParseState* parse = make_parsestate(nullptr);
    root->parse = transformStmt(parse, reinterpret_cast<Node*>(insert));
    free_parsestate(parse);
    return infer_arbiter_indexes(root);
}

Bitmapset* with_column(Bitmapset* columns, int attribute) {
    return bms_add_member(columns, attribute - FirstLowInvalidHeapAttributeNumber);
}

[[noreturn]] void raise_not_updatable(Form_pg_attribute column) {
    const char* name = NameStr(column->attname);
    ereport(ERROR, errcode(ERRCODE_GENERATED_ALWAYS),
            errmsg("column \"%s\" can only be updated to DEFAULT", name),
            column->attgenerated
                ? errdetail("Column \"%s\" is a generated column.", name)
                : errdetail("Column \"%s\" is an identity column defined as GENERATED ALWAYS.", name));
    pg_unreachable();
}

void require_update_rights(ParseNamespaceItem* entry, Relation target, List* key, List* update_names,
                           std::span<const FieldPlan> fields) {
    auto& rights = versions::needed_permissions(entry);
    rights.requiredPerms |= ACL_UPDATE;
    auto require = [&](AttrNumber attribute) {
        Form_pg_attribute column = column_of(target, attribute);
        if (column->attgenerated || column->attidentity == ATTRIBUTE_IDENTITY_ALWAYS)
            raise_not_updatable(column);
        rights.updatedCols = with_column(rights.updatedCols, attribute);
        rights.selectedCols = with_column(rights.selectedCols, attribute);
    };
    std::ranges::for_each(find_update_columns(RelationGetRelid(target), update_names), require);
    for (const FieldPlan& field : update_names == NIL ? fields : std::span<const FieldPlan>()) {
        if (is_set_by_update(target, field) ||
            (field.attribute != InvalidAttrNumber && !list_member_int(key, field.attribute)))
            require(field.attribute);
    }
    if (RELKIND_HAS_STORAGE(target->rd_rel->relkind))
        CheckCmdReplicaIdentity(target, CMD_UPDATE);
}

// Nothing in the server's catalog ties the index of a chunk to that of its hypertable.
bool is_copy_of(Oid original_id, Oid copy_id) {
    Relation original = index_open(original_id, AccessShareLock);
    Relation copy = index_open(copy_id, AccessShareLock);
    Relation hypertable = table_open(original->rd_index->indrelid, NoLock);
    Relation chunk = table_open(copy->rd_index->indrelid, NoLock);
    const bool is_alike =
        copy->rd_index->indimmediate == original->rd_index->indimmediate &&
        CompareIndexInfo(BuildIndexInfo(copy), BuildIndexInfo(original), copy->rd_indcollation,
                         original->rd_indcollation, copy->rd_opfamily, original->rd_opfamily,
                         versions::match_by_name(RelationGetDescr(chunk), RelationGetDescr(hypertable)));
    table_close(chunk, NoLock);
    table_close(hypertable, NoLock);
    index_close(copy, AccessShareLock);
    index_close(original, AccessShareLock);
    return is_alike;
}

} // namespace

std::span<const AttrNumber> find_update_columns(Oid target, List* names) {
    Array<AttrNumber> columns;
    ListCell* cell = nullptr;
    foreach (cell, attributes_named(target, names)) {
        const auto attribute = static_cast<AttrNumber>(lfirst_int(cell));
        if (std::ranges::count(columns, attribute) > 0)
            ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                    errmsg("column \"%s\" specified more than once", get_attname(target, attribute, false)));
        columns.push(attribute);
    }
    return columns.span();
}

// An empty input may give no column at all.
void check_update_columns(Relation target, List* names, std::span<const FieldPlan> loaded) {
    for (AttrNumber attribute : find_update_columns(RelationGetRelid(target), names)) {
        if (!loaded.empty() && std::ranges::find(loaded, attribute, &FieldPlan::attribute) == loaded.end())
            ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
                    errmsg("column \"%s\" is in update_columns, but is not loaded",
                           NameStr(column_of(target, attribute)->attname)));
    }
}

bool is_arbiter(const Statement& statement, Oid index) {
    const Policy& policy = statement.policy;
    if (statement.manager == Manager::timescaledb)
        return std::ranges::any_of(policy.arbiters, [&](Oid arbiter) { return is_copy_of(arbiter, index); });
    List* lineage = lappend_oid(get_partition_ancestors(index), index);
    return std::ranges::any_of(policy.arbiters,
                               [&](Oid arbiter) { return list_member_oid(lineage, arbiter); });
}

// Such an identity column cannot be set. As part of the key, it has its value already.
bool is_set_by_update(Relation target, const FieldPlan& field) {
    return field.attribute != InvalidAttrNumber &&
           column_of(target, field.attribute)->attidentity != ATTRIBUTE_IDENTITY_ALWAYS;
}

bool suits_update(Relation target, List* key_names, const FieldPlan& field) {
    return is_set_by_update(target, field) ||
           list_member_int(key_names == NIL ? primary_key_of(target)
                                            : attributes_named(RelationGetRelid(target), key_names),
                           field.attribute);
}

std::span<const Oid> analyse_conflict_clause(ParseNamespaceItem* entry, Relation target, List* key_names,
                                             List* update_names, OnConflict action,
                                             std::span<const FieldPlan> fields) {
    if (target->rd_rel->relkind == RELKIND_VIEW)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("on_conflict cannot be used for a view"),
                errhint("Handle conflicts in its INSTEAD OF trigger."));
    bool updates = action == OnConflict::update;
    List* key = key_names == NIL && updates ? primary_key_of(target)
                                            : attributes_named(RelationGetRelid(target), key_names);

    Array<Oid> arbiters;
    ListCell* cell = nullptr;
    foreach (cell, infer_arbiters(target, key))
        arbiters.push(lfirst_oid(cell));

    auto& rights = versions::needed_permissions(entry);
    foreach (cell, key) {
        rights.requiredPerms |= ACL_SELECT;
        rights.selectedCols = with_column(rights.selectedCols, lfirst_int(cell));
    }
    if (updates)
        require_update_rights(entry, target, key, update_names, fields);
    return arbiters.span();
}

} // namespace parallel_copy
