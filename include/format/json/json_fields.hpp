// Which columns a load of JSON may fill.
#pragma once

#include "model/input_plan.hpp"
#include "source/input.hpp"

namespace parallel_copy {

// Also for a domain over json or jsonb.
bool is_json_type(Oid type);

// Any record may give any of the plan's fields, so they stay. Whole documents go to the one that takes JSON.
// A field for each operand comes last.
void map_json_fields(Input& input, Relation target, InputPlan& plan);

} // namespace parallel_copy
