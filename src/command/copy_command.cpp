#include "command/copy_command.hpp"

#include "command/load.hpp"
#include "server/versions.hpp"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// A statement that the server would refuse is passed on, so that the refusal is the server's own.
bool may_use_source(const CopyStmt& statement) {
    if (statement.filename == nullptr)
        return whereToSendOutput == DestRemote;
    return has_privs_of_role(GetUserId(), statement.is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
                                                               : ROLE_PG_READ_SERVER_FILES);
}

bool reads_generated_column(Node* condition, TupleDesc columns) {
    Bitmapset* used = nullptr;
    pull_varattnos(condition, 1, &used);
    auto is_used = [&](int attribute) {
        return bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, used);
    };
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attgenerated && (is_used(i + 1) || is_used(InvalidAttrNumber)))
            return true;
    }
    return false;
}

Node* analyse_condition(ParseState* parse, ParseNamespaceItem* table, Node* raw) {
    if (raw == nullptr)
        return nullptr;
    addNSItemToQuery(parse, table, false, true, true);
    Node* copy = static_cast<Node*>(copyObjectImpl(raw));
    Node* condition = coerce_to_boolean(parse, transformExpr(parse, copy, EXPR_KIND_COPY_WHERE), "WHERE");
    assign_expr_collations(parse, condition);
    return condition;
}

Node* as_conjunction(Node* condition) {
    if (condition == nullptr)
        return nullptr;
    Expr* simple =
        canonicalize_qual(reinterpret_cast<Expr*>(eval_const_expressions(nullptr, condition)), false);
    return reinterpret_cast<Node*>(make_ands_implicit(simple));
}

Bitmapset* inserted_columns(Relation target, List* names) {
    Bitmapset* columns = nullptr;
    ListCell* cell = nullptr;
    foreach (cell, CopyGetAttnums(RelationGetDescr(target), target, names))
        columns = bms_add_member(columns, lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber);
    return columns;
}

// An auditing extension that watches this check expects to have seen a statement begin. If it was loaded
// before us it has not, so the check is made by starting an empty query.
void check_permissions(const ParseState* parse, const Request& request) {
    if (ExecutorCheckPerms_hook == nullptr || !request.bypasses_hooks) {
        versions::check_permissions(parse);
        return;
    }
    PlannedStmt* empty = makeNode(PlannedStmt);
    empty->commandType = CMD_INSERT;
    empty->planTree = &makeNode(Result)->plan;
    versions::set_range_table(empty, parse);
    QueryDesc* query = CreateQueryDesc(empty, parse->p_sourcetext, GetActiveSnapshot(), InvalidSnapshot,
                                       None_Receiver, nullptr, nullptr, 0);
    ExecutorStart(query, 0);
    ExecutorFinish(query);
    ExecutorEnd(query);
    FreeQueryDesc(query);
}

uint64 load_from_source(Relation target, ParseState* parse, const CopyStmt& statement, Node* where,
                        const Request& request) {
    auto* source = make<Source>(statement);
    volatile uint64 rows = 0;
    PG_TRY();
    {
        CopyFromState copy = source->begin_copy(parse, target, where, request.server_options);
        rows = load(*source, copy, request);
        source->close();
        EndCopyFrom(copy);
    }
    PG_CATCH();
    {
        source->abandon();
        PG_RE_THROW();
    }
    PG_END_TRY();
    return rows;
}

std::optional<uint64> copy_into(Relation target, ParseState* parse, const CopyStmt& statement,
                                const Request& request) {
    if (check_enable_rls(RelationGetRelid(target), InvalidOid, true) == RLS_ENABLED)
        return std::nullopt;
    if (Obstacle obstacle = check_target_kind(target)) {
        if (request.workers != 0)
            report_fallback(target, obstacle, request.named_by_statement);
        return std::nullopt;
    }
    if (XactReadOnly)
        return std::nullopt;

    ParseNamespaceItem* table =
        addRangeTableEntryForRelation(parse, target, RowExclusiveLock, nullptr, false, false);
    // The condition adds the right to select the columns that it reads.
    versions::needed_permissions(table).requiredPerms = ACL_INSERT;
    Node* condition = analyse_condition(parse, table, statement.whereClause);
    if (reads_generated_column(condition, RelationGetDescr(target)))
        return std::nullopt;
    Node* where = as_conjunction(condition);
    versions::needed_permissions(table).insertedCols = inserted_columns(target, statement.attlist);
    check_permissions(parse, request);

    return load_from_source(target, parse, statement, where, request);
}

} // namespace

std::optional<uint64> run_copy(ParseState* parse, const CopyStmt& statement, const Request& request) {
    if (IsInParallelMode() || RecoveryInProgress() || !may_use_source(statement))
        return std::nullopt;

    Relation target = table_openrv(statement.relation, RowExclusiveLock);
    std::optional<uint64> rows = copy_into(target, parse, statement, request);
    table_close(target, NoLock);
    return rows;
}

} // namespace parallel_copy
