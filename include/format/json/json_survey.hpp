// Finds the columns of JSON input.
#pragma once

#include "format/new_columns.hpp"

namespace parallel_copy {

// Reads every value. The columns are the keys, in the order in which they first appear.
std::span<const NewColumn> survey_json(const SurveyContext& context);

} // namespace parallel_copy
