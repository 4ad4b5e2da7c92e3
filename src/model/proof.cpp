#include "model/proof.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/subtransaction.hpp"
#include "server/versions/walker.hpp"

extern "C" {
#include "access/xact.h"
#include "executor/functions.h"
#include "nodes/nodeFuncs.h"
#include "parser/analyze.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

// Analysing such a statement would wait for the table's lock.
bool names_table(Node* node, void* /*context*/) {
    return node != nullptr &&
           (IsA(node, RangeVar) || raw_expression_tree_walker(node, as_walker(names_table), nullptr));
}

Node* lone_expression_of(const Query* query) {
    if (query->commandType != CMD_SELECT || query->rtable != NIL || query->cteList != NIL ||
        query->hasSubLinks || query->hasAggs || query->hasWindowFuncs || query->hasTargetSRFs ||
        query->jointree->quals != nullptr || query->groupClause != NIL || query->groupingSets != NIL ||
        query->havingQual != nullptr || query->windowClause != NIL || query->distinctClause != NIL ||
        query->sortClause != NIL || query->limitOffset != nullptr || query->limitCount != nullptr ||
        query->setOperations != nullptr || list_length(query->targetList) != 1)
        give_up_proof("It runs a query.");
    return reinterpret_cast<Node*>(linitial_node(TargetEntry, query->targetList)->expr);
}

// BEGIN ATOMIC is stored as a list within a list, and RETURN as a bare query.
Node* lone_expression_of_stored(Node* body) {
    while (body != nullptr && IsA(body, List) && list_length(castNode(List, body)) == 1)
        body = static_cast<Node*>(linitial(castNode(List, body)));
    if (body == nullptr || !IsA(body, Query))
        give_up_proof("It is not one statement.");
    return lone_expression_of(castNode(Query, body));
}

Node* lone_expression_of_text(const FunctionTraits& function) {
    HeapTuple tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function->oid));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for function %u", function->oid);
    ParseState* parse = make_parsestate(nullptr);
    sql_fn_parser_setup(parse, prepare_sql_fn_parse_info(tuple, nullptr, InvalidOid));
    return parse_lone_expression(parse, function.source(), RAW_PARSE_DEFAULT);
}

} // namespace

bool attempt_proof(Action proof) {
    auto quietly = [&] {
        int nest_level = NewGUCNestLevel();
        set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
                          0, false);
        proof();
        AtEOXact_GUC(true, nest_level);
    };
    if (IsInParallelMode()) {
        quietly();
        return true;
    }
    ErrorData* error = try_in_subtransaction(quietly);
    if (error == nullptr)
        return true;
    if (!is_data_error(error->sqlerrcode))
        ReThrowError(error);
    elog(DEBUG1, "parallel_copy proof: %s", error->detail != nullptr ? error->detail : error->message);
    return false;
}

void give_up_proof(const char* reason) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("a function is no longer known to be safe in workers"), errdetail("%s", reason));
    pg_unreachable();
}

Node* parse_lone_expression(ParseState* parse, const char* source, RawParseMode mode) {
    List* statements = raw_parser(source, mode);
    if (list_length(statements) != 1)
        give_up_proof("It is not one statement.");
    RawStmt* statement = linitial_node(RawStmt, statements);
    Node* root = statement->stmt;
    if ((!IsA(root, SelectStmt) && !IsA(root, PLAssignStmt)) || names_table(root, nullptr))
        give_up_proof("It runs a query.");
    parse->p_sourcetext = source;
    return lone_expression_of(transformTopLevelStmt(parse, statement));
}

Node* parse_sql_body(const FunctionTraits& function) {
    std::optional<Datum> stored = function.attribute(Anum_pg_proc_prosqlbody);
    Node* value =
        stored ? lone_expression_of_stored(static_cast<Node*>(stringToNode(TextDatumGetCString(*stored))))
               : lone_expression_of_text(function);
    Node* result = coerce_to_target_type(nullptr, value, exprType(value), function->prorettype, -1,
                                         COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
    if (result == nullptr)
        give_up_proof("Its result needs more than a cast.");
    return result;
}

} // namespace parallel_copy
