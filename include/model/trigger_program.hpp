// A row trigger in PL/pgSQL that is proved to do nothing but compute from its row, as a list of steps.
//
// Workers run the steps in place of the function. If that is volatile, it starts a command for each
// expression, which a worker may not, and after its errors only a subtransaction could clean up.
#pragma once

#include "model/function_scope.hpp"
#include "server/memory.hpp"

extern "C" {
#include "utils/reltrigger.h"
}

namespace parallel_copy {

// An expression reads it as the executor parameter of the same number.
struct TriggerVariable {
    AttrNumber column = InvalidAttrNumber; // Of NEW.
    bool is_varlena = false;
    NullableDatum start{0, true}; // Of any other.
};

struct TriggerReport {
    // Its text is either fixed or computed.
    struct Part {
        char field; // A PG_DIAG code, or 0 for a piece of the format.
        const char* text;
        int value;
    };

    int level;
    int sqlstate;
    Array<Part> parts; // In the order of evaluation. A later one adds to the same field.
};

struct TriggerStep {
    enum class Kind : uint8 { assign, jump_unless, jump, report, keep_row, drop_row };

    Kind kind;
    const char* context; // The line that PL/pgSQL adds to a message.
    int value = -1;      // One of the program's expressions.
    int target = -1;     // A variable, or a step.
    const TriggerReport* report = nullptr;
};

struct TriggerProgram {
    explicit TriggerProgram(const FunctionTraits& function) : scope(function) {}

    bool assigns(int column) const;

    FunctionScope scope;
    Array<TriggerVariable> variables;
    Array<Expr*> expressions; // Planned.
    Array<TriggerStep> steps;
};

// Returns null unless the function and the WHEN clause are proved safe for this event of a BEFORE trigger.
// The program for an update lacks the values of OLD, and is not to be run.
const TriggerProgram* prove_trigger(Relation table, const Trigger& trigger, CmdType event, bool must_recover);

} // namespace parallel_copy
