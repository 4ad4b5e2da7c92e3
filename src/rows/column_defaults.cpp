#include "rows/column_defaults.hpp"

#include "model/defaults.hpp"

extern "C" {
#include "rewrite/rewriteHandler.h"
#include "utils/datum.h"
}

namespace parallel_copy {

ColumnDefaults::ColumnDefaults(const LoadPlan& plan, const Executor& executor)
    : assignments_(plan.input.assignments), descriptor_(RelationGetDescr(executor.relation())),
      context_(GetPerTupleExprContext(executor.estate)), uses_(plan.route.draws),
      columns_(make_span<Column>(descriptor_->natts + assignments_.operands.size())) {
    Array<Draw> uses;
    for (std::size_t i = 0; i < columns_.size(); i++) {
        auto attribute = static_cast<AttrNumber>(i + 1);
        Expr* expression = assignments_.is_operand(attribute)
                               ? nullptr
                               : planned_default(executor.relation(), attribute, plan.input);
        Column& column = columns_[i] = {.kind = Kind::known, .is_null = true};
        if (expression == nullptr || plan.route.passes_over(attribute, expression))
            continue;

        column.exists = true;
        column.draws.first = uses.size();
        if (plan.route.sink != SinkKind::rows)
            expression = extract_draws(expression, attribute, uses);
        column.draws.end = uses.size();
        column.largest = largest_plain_draw(expression);
        // Where the leader stores each row before it reads the next, a trigger may change a setting in
        // between.
        if (plan.route.sink != SinkKind::rows && is_constant_in_statement(expression))
            column.kind = Kind::constant;
        else
            column.kind = column.largest > 0 ? Kind::drawn : Kind::computed;
        column.expression = ExecInitExpr(expression, nullptr);
    }
    auto is_default = [&](const Draw& use) { return !assignments_.assigns(use.attribute); };
    if (std::ssize(uses) != std::ranges::count_if(uses_, is_default))
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("column defaults changed while the load was starting"));

    parameters_ = make_span<ParamExecData>(uses_.size());
    context_->ecxt_param_exec_vals = parameters_.data();
}

// Planning the expressions could call functions that are unsafe in a worker.
ColumnDefaults::ColumnDefaults(const InputPlan& plan, Relation table)
    : assignments_(plan.assignments), descriptor_(nullptr), context_(nullptr),
      columns_(make_span<Column>(RelationGetNumberOfAttributes(table) + assignments_.operands.size())) {
    for (int i = 0; i < RelationGetNumberOfAttributes(table); i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);
        columns_[i].exists =
            !column->attisdropped && !column->attgenerated && build_column_default(table, i + 1) != nullptr;
    }
}

void ColumnDefaults::expect(std::span<const FieldPlan> fields) {
    absent_.resize(columns_.size());
    std::iota(absent_.begin(), absent_.end(), 1);
    for (const std::span<const FieldPlan> given : {fields, assignments_.columns}) {
        for (const FieldPlan& field : given)
            assignments_.each_use_of(field, [&](AttrNumber use) { absent_[use - 1] = InvalidAttrNumber; });
    }
    absent_.resize(std::remove(absent_.begin(), absent_.end(), InvalidAttrNumber) - absent_.begin());
}

std::optional<NullableDatum> ColumnDefaults::known_value(int attribute) const {
    const Column& column = columns_[attribute - 1];
    if (column.kind != Kind::known || !std::binary_search(absent_.begin(), absent_.end(), attribute))
        return std::nullopt;
    return NullableDatum{column.value, column.is_null};
}

void ColumnDefaults::reset(std::span<int64> drawn_values, bool recording) {
    drawn_values_ = drawn_values;
    next_value_ = 0;
    recording_ = recording;
}

void ColumnDefaults::take_draws(PlanRange draws) {
    for (uint32 use = draws.first; use < draws.end; use++) {
        if (unlikely(next_value_ == drawn_values_.size())) {
            ran_out_ = true;
            ereport(ERROR, errcode(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED),
                    errmsg("no sequence value was drawn for this row"));
        }
        int64* value = &drawn_values_[next_value_++];
        if (recording_)
            *value = use;
        else if (unlikely(uses_[use].kind == DrawKind::second_half))
            parameters_[use - 1].value = PointerGetDatum(value - 1);
        else
            parameters_[use].value = Int64GetDatum(*value);
    }
}

void ColumnDefaults::evaluate(AttrNumber attribute, Datum* values, bool* nulls) {
    if (unlikely(taker_ != nullptr)) {
        taker_->take_default(attribute);
        nulls[attribute - 1] = true;
        return;
    }
    Column& column = columns_[attribute - 1];
    take_draws(column.draws);
    nulls[attribute - 1] = true;
    evaluating_ = true;
    if (column.expression != nullptr && !recording_)
        values[attribute - 1] = ExecEvalExpr(column.expression, context_, &nulls[attribute - 1]);
    evaluating_ = false;

    if (column.kind == Kind::constant && !recording_) {
        const FormData_pg_attribute& type = *TupleDescAttr(descriptor_, attribute - 1);
        MemoryContext outer = MemoryContextSwitchTo(memory_);
        column.is_null = nulls[attribute - 1];
        column.value = column.is_null ? 0 : datumCopy(values[attribute - 1], type.attbyval, type.attlen);
        column.kind = Kind::known;
        MemoryContextSwitchTo(outer);
    }
}

} // namespace parallel_copy
