#include "command/copy_command.hpp"

#include "command/chunk_survey.hpp"
#include "command/detection.hpp"
#include "command/feed.hpp"
#include "command/field_names.hpp"
#include "command/format_detection.hpp"
#include "command/load.hpp"
#include "command/new_table.hpp"
#include "command/options.hpp"
#include "command/retry_statement.hpp"
#include "command/rights.hpp"
#include "command/set_clause.hpp"
#include "command/statement.hpp"
#include "format/text/headers.hpp"
#include "plan/planner.hpp"
#include "run/load_record.hpp"
#include "server/subtransaction.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/rls.h"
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
    auto* conjunction = reinterpret_cast<Node*>(make_ands_implicit(simple));
    // Simplifying may bring in operators, as for NOT (a > 1), whose functions are not looked up yet.
    fix_opfuncids(conjunction);
    return conjunction;
}

// The statement's table, as the parser has entered it.
struct Target {
    Relation relation;
    ParseNamespaceItem* entry;
    List* columns;
    Node* where;
    const char* file;
    const CopyStmt& statement;
    const SetClause& set;

    Form_pg_attribute only_column() const {
        return list_length(columns) == 1 && set.assignments().operands.empty()
                   ? TupleDescAttr(RelationGetDescr(relation), linitial_int(columns) - 1)
                   : nullptr;
    }
};

// "plan" is for the statement's own options. What the input shows may change it.
uint64 load_input(Input& input, const Target& target, ParseState* parse, Request request, Statement& plan,
                  Rights& rights) {
    if (request.hypertable != nullptr)
        prepare_for_survey(
            *request.hypertable, input,
            request.input_chooses_columns() ? nullptr : make<Planner>(plan, target.relation, target.where));
    name_files(plan.input, input);
    RejectLog* rejects = plan.policy.rejects_rows
                             ? make<RejectLog>(request.rejects, plan.input, target.relation, target.file)
                             : nullptr;
    const FieldNames names(target.relation, target.statement.attlist != NIL, target.set.assignments());
    detect_own_format(input, target.only_column(), request);
    names.choose_header_use(plan.input, request);
    if (request.detects_dialect) {
        if (!request.format().is_own())
            names.assume(request, plan.input);
        const Checks checks = choose_dialect(target.relation, plan.input, input, request);
        check_options_of_format(request);
        plan = read_statement(parse, RelationGetRelid(target.relation), target.columns, request);
        name_files(plan.input, input);
        plan.input.checks = checks;
    }
    check_options(plan.input);
    names.apply(request, plan.input);
    if (plan.input.rows_choose_fields())
        rights.set_aside_forbidden(plan.input);
    if (request.format().is_own() || request.reading.header == HeaderUse::by_name ||
        target.set.reads_file_name()) {
        input.recognise();
        name_files(plan.input, input);
    }
    if (request.format().is_own())
        request.format().map_fields(input, target.relation, plan.input);
    else if (request.reading.header == HeaderUse::by_name)
        map_headers(input, target.relation, plan.input);
    Array<FieldPlan> loaded;
    plan.policy.arbiters = rights.confirm(plan.input.loaded_columns(plan.input.fields, loaded));
    target.set.analyse(plan.input);
    if (target.file != nullptr)
        plan.input.source_name = {target.file, std::strlen(target.file) + 1};
    if (rejects != nullptr && rejects->keeps_descriptions())
        rejects->describe_load(describe_load(target.statement, request, plan.input, target.relation));

    CopyFromState copy =
        input.begin_copy(parse, target.relation, target.where,
                         mark_forced_operands(request.server_options, target.relation, plan.input));
    name_files(plan.input, input); // The members of an archive are known only once it is open.
    mark_forced_fields(plan.input, copy);
    uint64 rows = load(input, copy, plan, request, rejects);
    input.close();
    EndCopyFrom(copy);
    return rows;
}

// For a feed without a new file.
uint64 load_nothing(const UtilityCall& call) {
    LoadRecord::forget_last();
    call.measure([] {}, 0);
    return 0;
}

// Citus rolls a failed connection back only to the last savepoint that it has sent, and the trial of the
// statement was a subtransaction. So the caller's own could not recover from the load without a later one.
void recoverably(Manager manager, Action load) {
    if (manager != Manager::citus || !IsSubTransaction())
        load();
    else if (ErrorData* error = try_in_subtransaction(load))
        ReThrowError(error);
}

// "input" is null unless it had to be read for the table to be created.
uint64 load_target(const Target& target, ParseState* parse, const UtilityCall& call, const Request& request,
                   Input* input) {
    Rights rights(parse, target.entry, target.relation, request);
    if (std::optional<uint64> rows = rights.approve(call, target.set.with_assigned(target.columns))) {
        if (request.own_option != nullptr)
            raise_option_ignored(request.own_option);
        return *rows;
    }

    Statement plan =
        read_statement(parse, RelationGetRelid(target.relation), target.columns, before_detection(request));
    if (input == nullptr)
        input = make_input(call.copy(), plan.relation, list_length(target.columns), request);
    if (input == nullptr)
        return load_nothing(call);
    if (request.rejects.retried != nullptr)
        input->give(*request.rejects.retried);
    uint64 rows = 0;
    auto load_all = [&] { rows = load_input(*input, target, parse, request, plan, rights); };
    call.measure([&] { recoverably(request.manager, [&] { input->abandon_on_error(load_all); }); }, rows);
    return rows;
}

std::optional<uint64> copy_into(Relation relation, ParseState* parse, const UtilityCall& call,
                                Request request, Input* input) {
    const CopyStmt& statement = call.copy();
    if (check_enable_rls(RelationGetRelid(relation), InvalidOid, true) == RLS_ENABLED)
        return std::nullopt;
    if (Obstacle obstacle = check_target_kind(relation); obstacle && !is_indirect(relation)) {
        if (std::exchange(request.workers, 0) != 0)
            report_fallback(relation, obstacle, request.named_by_statement);
        // Even without workers, its input may be one that only we read.
        if (!request.named_by_statement || !accepts_rows(relation))
            return std::nullopt;
    }
    if (XactReadOnly && !relation->rd_islocaltemp)
        return std::nullopt;
    request.note_target(relation);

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
    const SetClause set(request.assignments, relation);
    return load_target({relation, entry, columns, where, file, statement, set}, parse, call, request, input);
}

} // namespace

std::optional<uint64> run_copy(ParseState* parse, const UtilityCall& call, Request request) {
    const CopyStmt& statement = call.copy();
    if (IsInParallelMode() || RecoveryInProgress() ||
        (request.rejects.retried == nullptr && !may_use_source(statement)))
        return std::nullopt;

    Input* input = request.creates_table ? create_absent_table(parse, call, request) : nullptr;
    if (request.feed != nullptr && request.feed->has_nothing())
        return load_nothing(call);
    Relation target = table_openrv(statement.relation, RowExclusiveLock);
    std::optional<uint64> rows = copy_into(target, parse, call, request, input);
    table_close(target, NoLock);
    return rows;
}

} // namespace parallel_copy
