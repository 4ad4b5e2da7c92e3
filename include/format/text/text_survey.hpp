// Finds the columns of text or CSV input.
#pragma once

#include "format/new_columns.hpp"

namespace parallel_copy {

// Reads every value.
std::span<const NewColumn> survey_text(const SurveyContext& context);

} // namespace parallel_copy
