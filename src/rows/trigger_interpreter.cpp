#include "rows/trigger_interpreter.hpp"

extern "C" {
#include "access/detoast.h"
#include "pgstat.h"
#include "utils/builtins.h"
}

namespace parallel_copy {
namespace {

void add_context(void* step) {
    errcontext("%s", (*static_cast<const TriggerStep**>(step))->context);
}

void add_fields(std::span<const TriggerReport::Part> fields) {
    for (const TriggerReport::Part& part : fields) {
        if (part.field == PG_DIAG_MESSAGE_DETAIL)
            errdetail_internal("%s", part.text);
        else if (part.field == PG_DIAG_MESSAGE_HINT)
            errhint("%s", part.text);
        else
            err_generic_string(part.field, part.text);
    }
}

} // namespace

TriggerInterpreter::TriggerInterpreter(const TriggerProgram& program, Oid function, EState* estate)
    : program_(program), states_(make_span<ExprState*>(program.expressions.size())),
      values_(make_span<ParamExecData>(program.variables.size())),
      call_(static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(0)))) {
    for (std::size_t i = 0; i < values_.size(); i++)
        values_[i] = {nullptr, program.variables[i].start.value, program.variables[i].start.isnull};
    context_.type = T_ExprContext;
    context_.ecxt_per_query_memory = estate->es_query_cxt;
    context_.ecxt_per_tuple_memory = GetPerTupleMemoryContext(estate);
    context_.ecxt_param_exec_vals = values_.data();
    function_.fn_oid = function;
    function_.fn_stats = TRACK_FUNC_OFF; // The highest setting that does not count it.
    call_->flinfo = &function_;
}

TriggerInterpreter::Outcome TriggerInterpreter::run(TupleTableSlot* row) {
    for (std::size_t i = 0; i < values_.size(); i++) {
        if (AttrNumber column = program_.variables[i].column)
            values_[i] = {nullptr, row->tts_values[column - 1], row->tts_isnull[column - 1]};
    }
    Outcome outcome{};
    program_.scope.run([&] {
        PgStat_FunctionCallUsage usage;
        pgstat_init_function_usage(call_, &usage);
        step_ = program_.steps.data();
        ErrorContextCallback context{error_context_stack, add_context, static_cast<void*>(&step_)};
        error_context_stack = &context;
        outcome = run_steps(row);
        error_context_stack = context.previous;
        pgstat_end_function_usage(&usage, true);
    });
    return outcome;
}

TriggerInterpreter::Outcome TriggerInterpreter::run_steps(TupleTableSlot* row) {
    Outcome outcome = Outcome::kept;
    for (int next = 0;;) {
        step_ = &program_.steps[next++];
        switch (step_->kind) {
        case TriggerStep::Kind::assign:
            assign(*step_, row);
            if (program_.variables[step_->target].column != InvalidAttrNumber)
                outcome = Outcome::changed;
            break;
        case TriggerStep::Kind::jump_unless:
            if (NullableDatum truth = evaluate(step_->value); truth.isnull || !DatumGetBool(truth.value))
                next = step_->target;
            break;
        case TriggerStep::Kind::jump:
            next = step_->target;
            break;
        case TriggerStep::Kind::report:
            report(*step_->report);
            break;
        case TriggerStep::Kind::keep_row:
            return outcome;
        case TriggerStep::Kind::drop_row:
            return Outcome::dropped;
        }
    }
}

// As in PL/pgSQL, the right to call a function is checked when a row first gets to its expression.
NullableDatum TriggerInterpreter::evaluate(int expression) {
    ExprState*& state = states_[expression];
    if (unlikely(state == nullptr)) {
        MemoryContext outer = MemoryContextSwitchTo(context_.ecxt_per_query_memory);
        state = ExecInitExpr(program_.expressions[expression], nullptr);
        MemoryContextSwitchTo(outer);
    }
    NullableDatum result{};
    result.value = ExecEvalExpr(state, &context_, &result.isnull);
    return result;
}

void TriggerInterpreter::assign(const TriggerStep& step, TupleTableSlot* row) {
    const TriggerVariable& variable = program_.variables[step.target];
    NullableDatum result = evaluate(step.value);
    // The next function to be given an expanded array could change it in place.
    auto* pointer = reinterpret_cast<varlena*>(DatumGetPointer(result.value));
    if (variable.is_varlena && !result.isnull && VARATT_IS_EXTERNAL(pointer))
        result.value = PointerGetDatum(detoast_external_attr(pointer));

    values_[step.target] = {nullptr, result.value, result.isnull};
    if (variable.column != InvalidAttrNumber) {
        row->tts_values[variable.column - 1] = result.value;
        row->tts_isnull[variable.column - 1] = result.isnull;
    }
}

const char* TriggerInterpreter::text_of(const TriggerReport::Part& part) {
    if (part.text != nullptr)
        return part.text;
    NullableDatum result = evaluate(part.value);
    if (result.isnull && part.field != 0)
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg_internal("%s",
                                dgettext(PG_TEXTDOMAIN("plpgsql"), "RAISE statement option cannot be null")));
    return result.isnull ? "<NULL>" : TextDatumGetCString(result.value);
}

void TriggerInterpreter::report(const TriggerReport& report) {
    StringInfoData message;
    initStringInfo(&message);
    Array<TriggerReport::Part> fields;
    for (const TriggerReport::Part& part : report.parts) {
        if (part.field == 0 || part.field == PG_DIAG_MESSAGE_PRIMARY)
            appendStringInfoString(&message, text_of(part));
        else
            fields.push({part.field, text_of(part), -1});
    }
    ereport(report.level, report.sqlstate != 0 ? errcode(report.sqlstate) : 0,
            errmsg_internal("%s", message.data), add_fields(fields.span()));
}

} // namespace parallel_copy
