#include "model/safety.hpp"

#include "model/function_body.hpp"
#include "model/function_scope.hpp"
#include "model/proof.hpp"
#include "model/settings.hpp"
#include "server/memory.hpp"
#include "server/relations.hpp"
#include "server/session_settings.hpp"
#include "server/versions/common.hpp"
#include "server/versions/walker.hpp"

extern "C" {
#include "access/amapi.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

constexpr const char* do_without = "Do without that function during the load.";

// Naming the temporary schema makes the server create it, which it cannot in parallel mode.
bool may_name_temporary_schema(Node* node) {
    return IsA(node, SQLValueFunction) && castNode(SQLValueFunction, node)->op == SVFOP_CURRENT_SCHEMA &&
           strcasestr(namespace_search_path, "pg_temp") != nullptr;
}

bool is_unmarked_sql(const FunctionTraits& function) {
    return function.is_in_sql() && !function.is_built_in() &&
           (function.is_volatile() || !function.is_marked_safe());
}

bool calls_unmarked_sql(Node* node, void* /*context*/) {
    auto is_unmarked = [](Oid function, void*) { return is_unmarked_sql(FunctionTraits(function)); };
    return node != nullptr && (check_functions_in_node(node, is_unmarked, nullptr) ||
                               expression_tree_walker(node, as_walker(calls_unmarked_sql), nullptr));
}

bool may_execute(Oid function) {
    return DatumGetBool(DirectFunctionCall2(has_function_privilege_id, ObjectIdGetDatum(function),
                                            CStringGetTextDatum("EXECUTE")));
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

bool SafetyCheck::blame(const FunctionTraits& function, const char* fault, const char* remedy) {
    return fail(psprintf("calls %s, %s", format_procedure(function->oid), fault),
                remedy != nullptr ? remedy : do_without);
}

// A function that is marked safe vouches for those that it calls, but for what must fail or differ.
bool SafetyCheck::is_marked_as_needed(const FunctionTraits& function) const {
    if (function.sees_loaded_rows())
        return false;
    if (function.is_marked_safe())
        return true;
    if (use_ == CodeUse::runs_late)
        return !function.is_volatile();
    bool is_known_to_fail =
        function->proparallel == PROPARALLEL_UNSAFE && (function.is_built_in() || function.is_volatile());
    return depth_ > 0 && !is_known_to_fail;
}

// For a function in SQL that was not inlined. A volatile one starts a command, which a worker may not.
bool SafetyCheck::is_proved_safe(const FunctionTraits& function) {
    if (depth_ > 0 || !is_unmarked_sql(function) || function.is_volatile() || function->proretset ||
        list_member_oid(functions_in_proof_, function->oid) || !may_execute(function->oid))
        return false;
    FunctionScope scope(function);
    SafetyCheck body(must_recover_, use_, target_, measures_values_);
    body.functions_in_proof_ = lappend_oid(list_copy(functions_in_proof_), function->oid);
    bool is_safe = false;
    auto prove = [&] { scope.run([&] { is_safe = body.expression(parse_sql_body(function)); }); };
    return scope.is_harmless() && attempt_proof(prove) && is_safe;
}

bool SafetyCheck::function(Oid id) {
    if (depth_ == 0) {
        marking_is_harmless_ = true;
        functions_seen_ = relations_seen_ = NIL;
    } else if (list_member_oid(functions_seen_, id)) {
        return true;
    }
    FunctionTraits function(id);
    if (must_recover_ && depth_ == 0 && !function.leaves_no_state())
        return blame(function, "from whose errors on_error reject cannot recover in a worker",
                     "Use built-in functions, or SQL functions that are a single expression.");
    if (is_proved_safe(function))
        return true;
    if (!behaves_alike(function))
        return false;
    if (function.is_built_in() && !function.is_marked_safe())
        marking_is_harmless_ = false;
    if (is_marked_as_needed(function))
        return true;

    bool needs_safe = !function.is_marked_safe() && use_ != CodeUse::runs_late;
    const char* advice = psprintf("If the function writes nothing and does not depend on earlier rows, run "
                                  "ALTER FUNCTION %s%s%s.",
                                  format_procedure(id), function.sees_loaded_rows() ? " STABLE" : "",
                                  needs_safe ? " PARALLEL SAFE" : "");
    bool is_advisable = marking_is_harmless_ && (needs_safe || function.sees_loaded_rows());
    return blame(function, needs_safe ? "which is not PARALLEL SAFE" : "which is VOLATILE",
                 is_advisable ? advice : nullptr);
}

// Whether it would do what it does under stock COPY, if it were marked as safe.
bool SafetyCheck::behaves_alike(const FunctionTraits& function) {
    if (function.measures_values()) {
        if (use_ == CodeUse::runs_late)
            return blame(function, "which would see values as they are stored");
        if (measures_values_ != nullptr)
            *measures_values_ = true;
    }
    if (use_ == CodeUse::in_trigger && !function.ignores_stored_rows())
        return blame(function, "which could see earlier rows");
    if (use_ == CodeUse::makes_values && function.tells_time())
        return blame(function, "whose values must rise from row to row",
                     "Call it in a column's default, under no condition, or use now().");
    if (function.is_seeded_random() && (settings->has_called_setseed || was_set_in_session("seed")))
        return blame(function, "whose values must follow this connection's seed",
                     "Run the load in a connection that has set no seed.");
    if (use_ != CodeUse::runs_late && function.needs_client_encoding())
        return blame(function, "which depends on the client's encoding",
                     psprintf("Set client_encoding to %s, and give the input's as the option ENCODING.",
                              GetDatabaseEncodingName()));
    if (function.is_compiled() || function.is_built_in())
        return true;

    functions_seen_ = lappend_oid(functions_seen_, function->oid);
    depth_++;
    int nest_level = NewGUCNestLevel();
    function.apply_parser_settings();
    bool alike = body_behaves_alike(function.source());
    AtEOXact_GUC(true, nest_level);
    depth_--;
    return alike || blame(function, psprintf("which %s", problem_), remedy_);
}

bool SafetyCheck::body_behaves_alike(const char* source) {
    check_stack_depth();
    if (source == nullptr) {
        marking_is_harmless_ = false;
        return true;
    }
    FunctionBody body(source);
    if (body.builds_queries)
        return fail("runs dynamic SQL", do_without);
    if (body.catches_errors && versions::major < 17 && use_ != CodeUse::runs_late)
        return fail("has an EXCEPTION block",
                    "Do without it: workers can enter one only from PostgreSQL 17.");
    marking_is_harmless_ &= !body.may_write;

    ListCell* cell = nullptr;
    foreach (cell, body.relations) {
        if (!may_read(lfirst_oid(cell)))
            return false;
    }
    foreach (cell, body.functions) {
        if (!function(lfirst_oid(cell)))
            return false;
    }
    return true;
}

bool SafetyCheck::may_read(Oid relation) {
    if (list_member_oid(relations_seen_, relation))
        return true;
    relations_seen_ = lappend_oid(relations_seen_, relation);
    if (use_ == CodeUse::in_trigger)
        return fail(psprintf("names \"%s\"", get_rel_name(relation)), do_without);
    if (use_ != CodeUse::runs_late && get_rel_persistence(relation) == RELPERSISTENCE_TEMP)
        return fail(psprintf("names the temporary table \"%s\"", get_rel_name(relation)), do_without);

    // Once marked STABLE, a function that reads the target would miss the load's rows.
    char kind = get_rel_relkind(relation);
    if (kind == RELKIND_FOREIGN_TABLE || (OidIsValid(target_) && root_of(relation) == root_of(target_)))
        marking_is_harmless_ = false;
    return kind != RELKIND_VIEW || body_behaves_alike(TextDatumGetCString(
                                       DirectFunctionCall1(pg_get_viewdef, ObjectIdGetDatum(relation))));
}

bool SafetyCheck::expression(Node* node) {
    // Simple SQL functions are inlined before they run, and then leave no state and need no marking.
    if (must_recover_ && node != nullptr)
        node = eval_const_expressions(nullptr, node);
    else if (calls_unmarked_sql(node, nullptr))
        attempt_proof([&] { node = eval_const_expressions(nullptr, node); });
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
    if (IsA(node, CoerceViaIO) && !check->input_of(exprType(node), ValueForm::text))
        return true;
    if (check->use_ != CodeUse::runs_late && may_name_temporary_schema(node))
        return !check->fail("uses CURRENT_SCHEMA, and search_path has the temporary schema",
                            "Take pg_temp out of search_path.");
    if (IsA(node, NextValueExpr))
        return !check->fail("takes a value from a sequence", "Give the column's values in the input.");

    return expression_tree_walker(node, as_walker(walk), check);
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
bool SafetyCheck::input_of(Oid type, ValueForm form) {
    if (list_member_oid(types_seen_, type))
        return true;
    types_seen_ = lappend_oid(types_seen_, type);
    check_stack_depth();

    HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for type %u", type);
    const FormData_pg_type row = *reinterpret_cast<Form_pg_type>(GETSTRUCT(tuple));
    ReleaseSysCache(tuple);

    Oid reader = form == ValueForm::binary ? row.typreceive : row.typinput;
    if (OidIsValid(reader) && !function(reader))
        return false;

    switch (row.typtype) {
    case TYPTYPE_DOMAIN:
        return domain_checks(type) && input_of(row.typbasetype, form);
    case TYPTYPE_MULTIRANGE:
        return input_of(get_multirange_range(type), form);
    case TYPTYPE_RANGE: {
        const TypeCacheEntry* range = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
        Oid canonical = range->rng_canonical_finfo.fn_oid;
        return function(range->rng_cmp_proc_finfo.fn_oid) &&
               (!OidIsValid(canonical) || function(canonical)) && input_of(range->rngelemtype->type_id, form);
    }
    case TYPTYPE_COMPOSITE: {
        TupleDesc columns = lookup_rowtype_tupdesc_copy(type, -1);
        for (int i = 0; i < columns->natts; i++) {
            Form_pg_attribute column = TupleDescAttr(columns, i);
            if (!column->attisdropped && !input_of(column->atttypid, form))
                return false;
        }
        return true;
    }
    default:
        return !OidIsValid(row.typelem) || input_of(row.typelem, form);
    }
}

} // namespace parallel_copy
