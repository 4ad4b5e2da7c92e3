// Settles a question that the sample left open, by reading the input's files apart from the load. So it does
// not matter whether the value that shows the answer comes before or after those that need it.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

// Reads from the start, until a value shows the answer.
Findings look_ahead(const InputPlan& plan, TupleDesc columns, Question question);

} // namespace parallel_copy
