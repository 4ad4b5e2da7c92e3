#include "rows/assigner.hpp"

#include "model/assignments.hpp"
#include "model/defaults.hpp"
#include "rows/tuple_former.hpp"
#include "rows/types/table.hpp"
#include "server/versions/walker.hpp"

extern "C" {
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/expandeddatum.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t max_casts = MaxHeapAttributeNumber;

int shortcut_for(Node* expression) {
    if (IsA(expression, CoalesceExpr))
        expression = static_cast<Node*>(linitial(castNode(CoalesceExpr, expression)->args));
    return IsA(expression, Var) ? castNode(Var, expression)->varattno - 1 : -1;
}

} // namespace

// A cast follows the session's settings, and none of the options for reading.
Assigner::Assigner(const LoadPlan& plan, const Executor& executor, ColumnDefaults& defaults,
                   ErrorPosition& position)
    : assignments_(plan.input.assignments), defaults_(defaults), position_(position),
      context_(GetPerTupleExprContext(executor.estate)),
      surroundings_(InputPlan{.kernel = plan.input.kernel}) {
    Array<Draw> draws;
    for (const Draw& use : plan.route.draws) {
        if (!assignments_.assigns(use.attribute))
            draws.push(use);
    }
    draws_.first = draws.size();

    List* expressions = planned_assignments(assignments_);
    for (const FieldPlan& assigned : assignments_.columns) {
        auto* planned = static_cast<Expr*>(list_nth(expressions, static_cast<int>(steps_.size())));
        if (plan.route.passes_over(assigned.attribute, planned))
            planned = &makeNullConst(exprType(reinterpret_cast<Node*>(planned)), -1, InvalidOid)->xpr;
        if (plan.route.sink != SinkKind::rows)
            planned = extract_draws(planned, assigned.attribute, draws);
        Node* expression = put_decoders_first(reinterpret_cast<Node*>(planned), this);
        Form_pg_attribute column =
            TupleDescAttr(RelationGetDescr(executor.relation()), assigned.attribute - 1);
        steps_.push({ExecInitExpr(reinterpret_cast<Expr*>(expression), nullptr), shortcut_for(expression),
                     assigned.attribute - 1, column->attlen, pstrdup(NameStr(column->attname)),
                     casts_.size()});
    }
    draws_.end = draws.size();
    if (plan.route.sink != SinkKind::rows && draws.size() != plan.route.draws.size())
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("functions of COPY option \"set\" changed while the load was starting"));

    variables_ = ExecInitExtraTupleSlot(executor.estate, describe_variables(), &TTSOpsVirtual);
    std::fill_n(variables_->tts_isnull, variables_->tts_tupleDescriptor->natts, true);
    ExecStoreVirtualTuple(variables_);
}

Node* Assigner::put_decoders_first(Node* node, void* self) {
    auto& assigner = *static_cast<Assigner*>(self);
    if (node == nullptr)
        return nullptr;
    if (IsA(node, Var))
        assigner.reads_origin_ |= castNode(Var, node)->varattno >= file_variable(assigner.assignments_);

    const std::optional<AttrNumber> variable =
        IsA(node, CoerceViaIO) ? assigner.variable_for(*castNode(CoerceViaIO, node)) : std::nullopt;
    if (!variable)
        return expression_tree_mutator(node, as_mutator(put_decoders_first), self);
    auto* either = makeNode(CoalesceExpr);
    either->coalescetype = exprType(node);
    either->coalescecollid = exprCollation(node);
    either->args =
        lappend(lappend(NIL, makeVar(1, *variable, exprType(node), -1, exprCollation(node), 0)), node);
    either->location = -1;
    return reinterpret_cast<Node*>(either);
}

std::optional<AttrNumber> Assigner::variable_for(const CoerceViaIO& cast) {
    const Var* field = IsA(cast.arg, Var) ? castNode(Var, cast.arg) : nullptr;
    if (field == nullptr || field->vartype != TEXTOID || field->varattno >= file_variable(assignments_) ||
        can_be_redefined(cast.resulttype))
        return std::nullopt;

    const Cast* found = std::ranges::find_if(casts_, [&](const Cast& known) {
        return known.operand == field->varattno - 1 && known.type == cast.resulttype;
    });
    if (found == casts_.end()) {
        types::DecoderObject* decoder = types::make_decoder({cast.resulttype, -1, ValueForm::text});
        if (decoder == nullptr || casts_.size() == max_casts)
            return std::nullopt;
        found = &casts_.push({field->varattno - 1, cast.resulttype, decoder});
    }
    return static_cast<AttrNumber>(line_variable(assignments_) + 1 + (found - casts_.begin()));
}

TupleDesc Assigner::describe_variables() const {
    TupleDesc variables =
        CreateTemplateTupleDesc(line_variable(assignments_) + static_cast<int>(casts_.size()));
    AttrNumber number = 0;
    auto add = [&](Oid type, int32 typmod) {
        TupleDescInitEntry(variables, ++number, nullptr, type, typmod, 0);
    };
    for (const Operand& operand : assignments_.operands)
        add(operand.type, operand.typmod);
    add(TEXTOID, -1);
    add(INT8OID, -1);
    for (const Cast& cast : casts_)
        add(cast.type, -1);
    return variables;
}

inline void Assigner::set_origin() {
    const ErrorPosition::Origin origin = position_.origin();
    const int file = file_variable(assignments_) - 1;
    const int line = line_variable(assignments_) - 1;
    variables_->tts_values[line] = Int64GetDatum(static_cast<int64>(origin.line));
    variables_->tts_isnull[line] = false;
    variables_->tts_isnull[file] = origin.file == nullptr;
    if (origin.file == nullptr || (!file_.empty() && std::strcmp(origin.file, VARDATA(file_.data())) == 0))
        return;
    file_.resize(VARHDRSZ);
    append_string(file_, origin.file);
    SET_VARSIZE(file_.data(), file_.size() - 1);
    variables_->tts_values[file] = PointerGetDatum(file_.data());
}

inline void Assigner::decode(std::size_t number) {
    const Cast& cast = casts_[number];
    const std::size_t result = line_variable(assignments_) + number;
    variables_->tts_isnull[result] = true;
    if (variables_->tts_isnull[cast.operand])
        return;
    const char* text = DatumGetPointer(variables_->tts_values[cast.operand]);
    const std::size_t size = VARSIZE_ANY_EXHDR(text);
    if (size == 0 || size > types::DecoderObject::max_field_size)
        return;
    padded_.reserve(size + 2 * input_padding);
    copy_value(padded_.data(), VARDATA_ANY(text), size);
    variables_->tts_isnull[result] =
        !cast.decoder->decode(surroundings_, {padded_.data(), size}, variables_->tts_values[result]);
}

void Assigner::assign(Datum* values, bool* nulls) {
    Datum* const known = variables_->tts_values;
    bool* const is_unknown = variables_->tts_isnull;
    for (std::size_t i = 0; i < assignments_.operands.size(); i++) {
        known[i] = values[assignments_.first_operand - 1 + i];
        is_unknown[i] = nulls[assignments_.first_operand - 1 + i];
    }
    if (reads_origin_)
        set_origin();
    context_->ecxt_scantuple = variables_;

    std::size_t casts_done = 0;
    for (const Step& step : steps_) {
        for (; casts_done < step.casts_end; casts_done++)
            decode(casts_done);
        if (step.shortcut >= 0 && !is_unknown[step.shortcut]) {
            values[step.column] = known[step.shortcut];
            nulls[step.column] = false;
            continue;
        }
        position_.assigned = step.name;
        const Datum value = ExecEvalExpr(step.expression, context_, &nulls[step.column]);
        // A check could otherwise change an expanded array in place.
        values[step.column] = MakeExpandedObjectReadOnly(value, nulls[step.column], step.length);
    }
    position_.assigned = nullptr;
}

} // namespace parallel_copy
