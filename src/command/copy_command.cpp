#include "command/copy_command.hpp"

#include "command/detection.hpp"
#include "command/load.hpp"
#include "command/options.hpp"
#include "conflicts/conflict_clause.hpp"
#include "input/headers.hpp"
#include "plan/planner.hpp"
#include "plan/statement.hpp"
#include "server/versions.hpp"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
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

Bitmapset* inserted_columns(std::span<const FieldPlan> fields) {
    Bitmapset* columns = nullptr;
    for (const FieldPlan& field : fields) {
        if (field.attribute != InvalidAttrNumber)
            columns = bms_add_member(columns, field.attribute - FirstLowInvalidHeapAttributeNumber);
    }
    return columns;
}

Bitmapset* inserted_columns(List* attributes) {
    Bitmapset* columns = nullptr;
    ListCell* cell = nullptr;
    foreach (cell, attributes)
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

Opening opening_for(const Request& request) {
    DefElem* encoding = request.server_option("encoding");
    return {request.named_by_statement, request.is_binary(),
            encoding != nullptr ? pg_char_to_encoding(defGetString(encoding)) : -1};
}

// The statement's table, as the parser has entered it.
struct Target {
    Relation relation;
    ParseNamespaceItem* entry;
    List* columns;
    Node* where;
    const char* file;
};

uint64 load_input(Input& input, const Target& target, ParseState* parse, Request request,
                  bool rights_are_checked) {
    if (request.detects_dialect)
        choose_dialect(parse, target.relation, target.columns, input, request);
    check_options(request);
    LoadPlan plan = plan_reading(parse, target.relation, target.columns, request, input.listed_files());
    if (request.reading.header == HeaderUse::by_name)
        map_headers(input, target.relation, plan);
    if (plan.on_conflict != OnConflict::none)
        analyse_conflict_clause(target.entry, target.relation, request.conflict_key, plan);
    if (!rights_are_checked) {
        versions::needed_permissions(target.entry).insertedCols = inserted_columns(plan.fields);
        check_permissions(parse, request);
    }

    RejectLog* rejects =
        plan.rejects_rows ? make<RejectLog>(request.rejects, plan, target.relation, target.file) : nullptr;
    CopyFromState copy = input.begin_copy(parse, target.where, request.server_options);
    uint64 rows = load(input, copy, plan, request, rejects);
    input.close();
    EndCopyFrom(copy);
    return rows;
}

uint64 load_target(const Target& target, ParseState* parse, const CopyStmt& statement,
                   const Request& request) {
    // A header may name fewer columns, and updates need more rights. Without any right, nothing is opened.
    bool needs_plan = request.detects_dialect || request.reading.header == HeaderUse::by_name ||
                      request.on_conflict != OnConflict::none;
    bool checks_first = !needs_plan || !may_insert_any_column(RelationGetRelid(target.relation));
    if (checks_first) {
        versions::needed_permissions(target.entry).insertedCols = inserted_columns(target.columns);
        check_permissions(parse, request);
    }

    auto* input = make<Input>(statement, target.relation, opening_for(request));
    volatile uint64 rows = 0;
    PG_TRY();
    rows = load_input(*input, target, parse, request, checks_first);
    PG_CATCH();
    {
        input->abandon();
        PG_RE_THROW();
    }
    PG_END_TRY();
    return rows;
}

// Whether we run a statement for which there can be no workers. Even its input may be one that only we read.
bool runs_serially(Relation target, const Request& request) {
    const char* extension = managing_extension(target);
    if (extension != nullptr && request.own_option != nullptr)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("COPY option \"%s\" cannot be used for a table that extension \"%s\" manages",
                       request.own_option, extension),
                errhint("Load an ordinary table, and insert from that."));
    return request.named_by_statement && extension == nullptr && accepts_rows(target);
}

std::optional<uint64> copy_into(Relation relation, ParseState* parse, const CopyStmt& statement,
                                Request request) {
    if (check_enable_rls(RelationGetRelid(relation), InvalidOid, true) == RLS_ENABLED)
        return std::nullopt;
    if (Obstacle obstacle = check_target_kind(relation)) {
        if (std::exchange(request.workers, 0) != 0)
            report_fallback(relation, obstacle, request.named_by_statement);
        if (!runs_serially(relation, request))
            return std::nullopt;
    }
    if (XactReadOnly && !relation->rd_islocaltemp)
        return std::nullopt;

    ParseNamespaceItem* entry =
        addRangeTableEntryForRelation(parse, relation, RowExclusiveLock, nullptr, false, false);
    // The condition adds the right to select the columns that it reads.
    versions::needed_permissions(entry).requiredPerms = ACL_INSERT;
    Node* condition = analyse_condition(parse, entry, statement.whereClause);
    if (reads_generated_column(condition, RelationGetDescr(relation))) {
        // Not every minor release refuses it, and the server would load without our options.
        if (request.own_option != nullptr)
            ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
                    errmsg("generated columns are not supported in COPY FROM WHERE conditions"));
        return std::nullopt;
    }
    Node* where = as_conjunction(condition);
    List* columns = CopyGetAttnums(RelationGetDescr(relation), relation, statement.attlist);
    const char* file = statement.is_program ? nullptr : statement.filename;
    return load_target({relation, entry, columns, where, file}, parse, statement, request);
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
