// parallel_copy.explain(): plans a load as COPY would, and lists what the planner finds.
#include "command/field_names.hpp"
#include "command/functions.hpp"
#include "command/request.hpp"
#include "command/set_clause.hpp"
#include "command/statement.hpp"
#include "plan/planner.hpp"
#include "server/result_rows.hpp"
#include "settle/conflict_clause.hpp"

extern "C" {
#include "access/table.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

List* names_in(ArrayType* array) {
    Datum* values = nullptr;
    int count = 0;
    deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &values, nullptr, &count);
    List* names = NIL;
    for (Datum name : std::span(values, count))
        names = lappend(names, makeString(TextDatumGetCString(name)));
    return names;
}

// The statement is parsed, and never run.
Request read_given_options(ParseState* parse, const char* options) {
    parse->p_sourcetext = psprintf("COPY t FROM STDIN (%s)", options[0] != '\0' ? options : "parallel");
    List* statements = raw_parser(parse->p_sourcetext, RAW_PARSE_DEFAULT);
    auto* statement = castNode(CopyStmt, linitial_node(RawStmt, statements)->stmt);
    if (list_length(statements) != 1 || statement->whereClause != nullptr)
        ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("options must be a list of COPY options"));
    std::optional<Request> request = read_request(parse, *statement);
    if (request && request->named_by_statement)
        return *request;
    statement->options = lappend(statement->options, makeDefElem(pstrdup("parallel"), nullptr, -1));
    return read_request(parse, *statement).value_or(Request{});
}

const char* name_of(Place place) {
    return place == Place::workers ? "workers" : place == Place::leader ? "leader" : "serial";
}

void explain(const ResultRows& rows, Oid table, List* column_names, const char* options) {
    // Before the lock, which a user without rights must not hold.
    if (!may_insert_any_column(table))
        aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(table)), get_rel_name(table));
    Relation target = table_open(table, AccessShareLock);
    ParseState* parse = make_parsestate(nullptr);
    Request request = read_given_options(parse, options);
    request.note_target(target);
    Statement plan =
        read_statement(parse, table, CopyGetAttnums(RelationGetDescr(target), target, column_names), request);
    const SetClause set(request.assignments, target);
    const FieldNames names(target, column_names != NIL, set.assignments());
    names.choose_header_use(plan.input, request);
    names.assume(request, plan.input);
    set.analyse(plan.input);
    Array<FieldPlan> loaded;
    if (plan.policy.on_conflict != OnConflict::none)
        plan.policy.arbiters = analyse_conflict_clause(
            addRangeTableEntryForRelation(parse, target, AccessShareLock, nullptr, false, false), target,
            request.conflict_key, request.update_columns, plan.policy.on_conflict,
            plan.input.loaded_columns(plan.input.fields, loaded));

    Array<Finding> findings;
    Planner planner(plan, target, nullptr, &findings);
    planner.choose_route({.hypertable = request.hypertable});
    planner.unlock_unused(NIL);
    table_close(target, AccessShareLock);

    for (const Finding& finding : findings)
        rows.add(ResultRows::text(finding.kind), ObjectIdGetDatum(finding.relation),
                 ResultRows::text(finding.name), ResultRows::text(name_of(finding.verdict.place)),
                 finding.verdict.is_fast ? ResultRows::Value(BoolGetDatum(*finding.verdict.is_fast))
                                         : std::nullopt,
                 ResultRows::text(finding.verdict.reason), ResultRows::text(finding.verdict.remedy));
}

} // namespace

void explain_function(FunctionCallInfo call) {
    ResultRows rows(call);
    const NullableDatum* arguments = call->args;
    if (!arguments[0].isnull)
        explain(rows, DatumGetObjectId(arguments[0].value),
                arguments[1].isnull ? NIL : names_in(DatumGetArrayTypeP(arguments[1].value)),
                arguments[2].isnull ? "" : TextDatumGetCString(arguments[2].value));
}

} // namespace parallel_copy
