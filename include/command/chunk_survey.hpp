// Reads the input of a hypertable ahead of the load, and provides the chunks that its rows need. Workers
// could not see a chunk that is created while they run, and only a chunk that gets rows should be locked.
#pragma once

#include "plan/planner.hpp"
#include "run/leader.hpp"

namespace parallel_copy {

// Call before anything is read. It may find an obstacle. The planner, if the columns are known yet, can
// spare a stream from being kept in vain.
void prepare_for_survey(Hypertable& hypertable, Input& input, Planner* planner);

// Leaves the input at its start, and the hypertable with its chunks or an obstacle. "condition" takes the
// place of the statement's WHERE clause.
void survey_chunks(Hypertable& hypertable, const Statement& statement, CopyFromState copy, Node* condition,
                   Input& input, int workers);

} // namespace parallel_copy
