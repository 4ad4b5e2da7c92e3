// Runs a proved trigger's program on rows, with the results and messages that its function would give.
#pragma once

#include "model/trigger_program.hpp"

namespace parallel_copy {

class TriggerInterpreter {
public:
    enum class Outcome : uint8 { kept, changed, dropped };

    TriggerInterpreter(const TriggerProgram& program, Oid function, EState* estate);

    // Changes the values of a virtual slot. New ones are in the current memory context.
    Outcome run(TupleTableSlot* row);

private:
    Outcome run_steps(TupleTableSlot* row);
    NullableDatum evaluate(int expression);
    void assign(const TriggerStep& step, TupleTableSlot* row);
    void report(const TriggerReport& report);
    const char* text_of(const TriggerReport::Part& part);

    const TriggerProgram& program_;
    std::span<ExprState*> states_;
    std::span<ParamExecData> values_;
    ExprContext context_{};
    FmgrInfo function_{};
    FunctionCallInfo call_; // For track_functions.
    const TriggerStep* step_ = nullptr;
};

} // namespace parallel_copy
