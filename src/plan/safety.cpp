#include "plan/safety.hpp"

#include "server/memory.hpp"

extern "C" {
#include "access/amapi.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

// These are restricted only so that one seed serves a whole query. Each worker seeds itself.
bool is_random_number_source(const FormData_pg_proc& function) {
    std::string_view name = NameStr(function.proname);
    return function.oid < FirstGenbkiObjectId && (name == "random" || name == "random_normal");
}

// A function that runs queries leaves state behind that only a rollback clears. One in C that is immutable,
// or only generates values, has no reason to.
bool leaves_no_state(const FormData_pg_proc& function) {
    return function.prolang == INTERNALlanguageId ||
           (function.prolang == ClanguageId && function.prorettype != TRIGGEROID &&
            (function.provolatile == PROVOLATILE_IMMUTABLE || function.pronargs == 0));
}

} // namespace

bool SafetyCheck::fail(const char* problem, const char* remedy) {
    problem_ = problem;
    remedy_ = remedy;
    return false;
}

Obstacle SafetyCheck::obstacle(const char* owner) const {
    return {psprintf("%s %s", owner, problem_), remedy_};
}

bool SafetyCheck::function(Oid function) {
    HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for function %u", function);
    const auto& form = *reinterpret_cast<Form_pg_proc>(GETSTRUCT(tuple));
    bool marked_safe = form.proparallel == PROPARALLEL_SAFE || is_random_number_source(form);
    // Under stock COPY, the queries of a volatile function see the earlier rows of the same load.
    bool sees_loaded_rows = form.provolatile == PROVOLATILE_VOLATILE &&
                            (form.prorettype == TRIGGEROID ||
                             (form.prolang != INTERNALlanguageId && form.prolang != ClanguageId));
    bool recovers = !must_recover_ || leaves_no_state(form);
    ReleaseSysCache(tuple);
    if (marked_safe && !sees_loaded_rows && recovers)
        return true;

    const char* name = format_procedure(function);
    if (marked_safe && !sees_loaded_rows)
        return fail(psprintf("calls %s, from whose errors on_error reject cannot recover in a worker", name),
                    "Use built-in functions, or SQL functions that are a single expression.");
    const char* problem =
        psprintf("calls %s, which is %s", name, marked_safe ? "VOLATILE" : "not PARALLEL SAFE");
    if (function < FirstGenbkiObjectId)
        return fail(problem, "Do without that function during the load.");
    return fail(problem,
                psprintf("If the function writes nothing and does not depend on earlier rows, run "
                         "ALTER FUNCTION %s%s%s.",
                         name, sees_loaded_rows ? " STABLE" : "", marked_safe ? "" : " PARALLEL SAFE"));
}

bool SafetyCheck::expression(Node* node) {
    // Simple SQL functions are inlined before they run, and then leave no state.
    if (must_recover_ && node != nullptr)
        node = eval_const_expressions(nullptr, node);
    return !walk(node, this);
}

bool SafetyCheck::index(Relation index) {
    int function_count = IndexRelationGetNumberOfKeyAttributes(index) * index->rd_indam->amsupport;
    for (Oid support : std::span(index->rd_support, function_count)) {
        if (OidIsValid(support) && !function(support))
            return false;
    }
    return expression(reinterpret_cast<Node*>(RelationGetIndexExpressions(index))) &&
           expression(reinterpret_cast<Node*>(RelationGetIndexPredicate(index)));
}

// Returns true at the first unsafe node.
bool SafetyCheck::walk(Node* node, void* self) {
    auto* check = static_cast<SafetyCheck*>(self);
    if (node == nullptr)
        return false;

    auto is_unsafe = [](Oid function, void* it) {
        return !static_cast<SafetyCheck*>(it)->function(function);
    };
    if (check_functions_in_node(node, is_unsafe, check))
        return true;
    if (IsA(node, CoerceToDomain) && !check->domain_checks(exprType(node)))
        return true;
    if (IsA(node, CoerceViaIO) && !check->input_of(exprType(node), false))
        return true;
    if (IsA(node, NextValueExpr))
        return !check->fail("takes a value from a sequence", "Give the column's values in the input.");

#if PG_VERSION_NUM >= 160000
    return expression_tree_walker(node, walk, check);
#else
    return expression_tree_walker(node, reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(walk)),
                                  check);
#endif
}

bool SafetyCheck::domain_checks(Oid type) {
    if (list_member_oid(domains_seen_, type))
        return true;
    domains_seen_ = lappend_oid(domains_seen_, type);

    // The reference is dropped with the memory context, so it cannot be on the stack.
    auto* reference = make<DomainConstraintRef>();
    InitDomainConstraintRef(type, reference, CurrentMemoryContext, false);
    ListCell* cell = nullptr;
    foreach (cell, reference->constraints) {
        if (!expression(reinterpret_cast<Node*>(lfirst_node(DomainConstraintState, cell)->check_expr)))
            return false;
    }
    return true;
}

// The input functions of domains and containers are marked safe, whatever they go on to call.
bool SafetyCheck::input_of(Oid type, bool binary) {
    if (list_member_oid(types_seen_, type))
        return true;
    types_seen_ = lappend_oid(types_seen_, type);
    check_stack_depth();

    HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for type %u", type);
    const FormData_pg_type form = *reinterpret_cast<Form_pg_type>(GETSTRUCT(tuple));
    ReleaseSysCache(tuple);

    Oid reader = binary ? form.typreceive : form.typinput;
    if (OidIsValid(reader) && !function(reader))
        return false;

    switch (form.typtype) {
    case TYPTYPE_DOMAIN:
        return domain_checks(type) && input_of(form.typbasetype, binary);
    case TYPTYPE_MULTIRANGE:
        return input_of(get_multirange_range(type), binary);
    case TYPTYPE_RANGE: {
        const TypeCacheEntry* range = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
        Oid canonical = range->rng_canonical_finfo.fn_oid;
        return function(range->rng_cmp_proc_finfo.fn_oid) &&
               (!OidIsValid(canonical) || function(canonical)) &&
               input_of(range->rngelemtype->type_id, binary);
    }
    case TYPTYPE_COMPOSITE: {
        TupleDesc columns = lookup_rowtype_tupdesc_copy(type, -1);
        for (int i = 0; i < columns->natts; i++) {
            Form_pg_attribute column = TupleDescAttr(columns, i);
            if (!column->attisdropped && !input_of(column->atttypid, binary))
                return false;
        }
        return true;
    }
    default:
        return !OidIsValid(form.typelem) || input_of(form.typelem, binary);
    }
}

} // namespace parallel_copy
