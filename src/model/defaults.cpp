#include "model/defaults.hpp"

#include "model/function_traits.hpp"
#include "server/versions/walker.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

Expr* parameter_for(const Expr* call, const Draw& use, Array<Draw>& uses) {
    Param* parameter = makeNode(Param);
    parameter->paramkind = PARAM_EXEC;
    parameter->paramid = static_cast<int>(uses.size());
    parameter->paramtype = exprType(reinterpret_cast<const Node*>(call));
    parameter->paramtypmod = -1;
    parameter->location = -1;
    uses.push(use);
    if (!get_typbyval(parameter->paramtype))
        uses.push({DrawKind::second_half, use.attribute});
    return &parameter->xpr;
}

std::optional<Draw> use_for(FuncExpr* call, AttrNumber attribute) {
    ListCell* cell = nullptr;
    foreach (cell, call->args) {
        if (!IsA(lfirst(cell), Const) || lfirst_node(Const, cell)->constisnull)
            return std::nullopt;
    }
    if (call->funcid == F_NEXTVAL)
        return Draw{DrawKind::sequence, attribute,
                    DatumGetObjectId(linitial_node(Const, call->args)->constvalue), true};

    FunctionTraits function(call->funcid);
    bool fits = get_typbyval(call->funcresulttype) || get_typlen(call->funcresulttype) == 2 * sizeof(int64);
    if (!fits || !function.is_marked_safe() || !(function.is_seeded_random() || function.tells_time()))
        return std::nullopt;
    DrawKind kind = function.is_seeded_random()         ? DrawKind::random
                    : call->funcid == F_CLOCK_TIMESTAMP ? DrawKind::clock
                                                        : DrawKind::identifier;
    return Draw{.kind = kind, .attribute = attribute, .call = &call->xpr};
}

void extract_from_arguments(List* arguments, AttrNumber attribute, Array<Draw>& uses) {
    ListCell* cell = nullptr;
    foreach (cell, arguments)
        lfirst(cell) = extract_draws(static_cast<Expr*>(lfirst(cell)), attribute, uses);
}

template <class Coercion>
void extract_from_coercion(Expr* expression, AttrNumber attribute, Array<Draw>& uses) {
    auto* coercion = reinterpret_cast<Coercion*>(expression);
    coercion->arg = extract_draws(coercion->arg, attribute, uses);
}

bool may_vary(Node* node, void* /*unused*/) {
    if (node == nullptr)
        return false;
    // A domain's checks are not part of the expression.
    auto is_users = [](Oid function, void*) { return function >= FirstNormalObjectId; };
    return IsA(node, Param) || IsA(node, CoerceToDomain) ||
           check_functions_in_node(node, is_users, nullptr) ||
           expression_tree_walker(node, as_walker(may_vary), nullptr);
}

} // namespace

bool is_constant_in_statement(Expr* expression) {
    auto* node = reinterpret_cast<Node*>(expression);
    return !contain_volatile_functions(node) && !may_vary(node, nullptr);
}

int64 largest_plain_draw(Expr* expression) {
    if (IsA(expression, FuncExpr)) {
        auto* cast = castNode(FuncExpr, expression);
        const int64 largest = cast->funcid == F_INT4_INT8   ? INT32_MAX
                              : cast->funcid == F_INT2_INT8 ? INT16_MAX
                                                            : 0;
        return largest > 0 && IsA(linitial(cast->args), Param) ? largest : 0;
    }
    const Oid type = IsA(expression, Param) ? castNode(Param, expression)->paramtype : InvalidOid;
    return type == INT8OID ? INT64_MAX : type == INT4OID ? INT32_MAX : type == INT2OID ? INT16_MAX : 0;
}

Expr* planned_default(Relation table, AttrNumber attribute, const InputPlan& plan) {
    Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), attribute - 1);
    if (column->attisdropped || column->attgenerated || plan.assignments.assigns(attribute) ||
        (plan.always_reads(attribute) && !plan.has_default_marker))
        return nullptr;
    Node* expression = build_column_default(table, attribute);
    return expression == nullptr ? nullptr : expression_planner(reinterpret_cast<Expr*>(expression));
}

Expr* extract_draws(Expr* expression, AttrNumber attribute, Array<Draw>& uses) {
    check_stack_depth();
    switch (nodeTag(expression)) {
    case T_NextValueExpr:
        return parameter_for(
            expression, {DrawKind::sequence, attribute, castNode(NextValueExpr, expression)->seqid}, uses);
    case T_FuncExpr: {
        auto* call = castNode(FuncExpr, expression);
        if (std::optional<Draw> use = use_for(call, attribute))
            return parameter_for(expression, *use, uses);
        extract_from_arguments(call->args, attribute, uses);
        break;
    }
    case T_OpExpr:
        extract_from_arguments(castNode(OpExpr, expression)->args, attribute, uses);
        break;
    case T_RelabelType:
        extract_from_coercion<RelabelType>(expression, attribute, uses);
        break;
    case T_CoerceViaIO:
        extract_from_coercion<CoerceViaIO>(expression, attribute, uses);
        break;
    case T_CoerceToDomain:
        extract_from_coercion<CoerceToDomain>(expression, attribute, uses);
        break;
    default:
        break;
    }
    return expression;
}

} // namespace parallel_copy
