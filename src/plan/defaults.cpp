#include "plan/defaults.hpp"

extern "C" {
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/fmgroids.h"
}

namespace parallel_copy {
namespace {

Expr* parameter_for(const Expr* call, const SequenceUse& use, Array<SequenceUse>& uses) {
    Param* parameter = makeNode(Param);
    parameter->paramkind = PARAM_EXEC;
    parameter->paramid = static_cast<int>(uses.size());
    parameter->paramtype = exprType(reinterpret_cast<const Node*>(call));
    parameter->paramtypmod = -1;
    parameter->location = -1;
    uses.push(use);
    return &parameter->xpr;
}

void extract_from_arguments(List* arguments, AttrNumber attribute, Array<SequenceUse>& uses) {
    ListCell* cell = nullptr;
    foreach (cell, arguments)
        lfirst(cell) = extract_sequence_calls(static_cast<Expr*>(lfirst(cell)), attribute, uses);
}

template <class Coercion>
void extract_from_coercion(Expr* expression, AttrNumber attribute, Array<SequenceUse>& uses) {
    auto* coercion = reinterpret_cast<Coercion*>(expression);
    coercion->arg = extract_sequence_calls(coercion->arg, attribute, uses);
}

} // namespace

Expr* planned_default(Relation table, AttrNumber attribute, const LoadPlan& plan) {
    Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), attribute - 1);
    if (column->attisdropped || column->attgenerated ||
        (plan.always_reads(attribute) && !plan.has_default_marker))
        return nullptr;
    Node* expression = build_column_default(table, attribute);
    return expression == nullptr ? nullptr : expression_planner(reinterpret_cast<Expr*>(expression));
}

Expr* extract_sequence_calls(Expr* expression, AttrNumber attribute, Array<SequenceUse>& uses) {
    check_stack_depth();
    switch (nodeTag(expression)) {
    case T_NextValueExpr:
        return parameter_for(expression, {castNode(NextValueExpr, expression)->seqid, attribute, false},
                             uses);
    case T_FuncExpr: {
        auto* call = castNode(FuncExpr, expression);
        if (call->funcid == F_NEXTVAL && IsA(linitial(call->args), Const)) {
            const Const* sequence = linitial_node(Const, call->args);
            if (!sequence->constisnull)
                return parameter_for(expression, {DatumGetObjectId(sequence->constvalue), attribute, true},
                                     uses);
        }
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
