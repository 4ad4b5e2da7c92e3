// Turns the statements of a trigger's function into steps.
#pragma once

#include "model/trigger_program.hpp"

namespace parallel_copy {

// Call it within a proof, and in the function's scope. It gives up at any statement but a block without
// handlers, an assignment, IF, CASE, RAISE and RETURN, unless no row of this event could get there.
void translate_trigger(Relation table, const Trigger& trigger, CmdType event, TriggerProgram& program);

} // namespace parallel_copy
