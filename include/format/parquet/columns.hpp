// The columns of Parquet files, and those of the table that they go to.
#pragma once

#include "format/new_columns.hpp"

namespace parallel_copy::parquet {

// As Format::survey. It stores the input. The types hold every value, but for nanoseconds.
std::span<const NewColumn> survey(const SurveyContext& context);

// As Format::map_fields. It stores the input, and refuses any file whose metadata has a fault.
void map_fields(Input& input, Relation target, InputPlan& plan);

} // namespace parallel_copy::parquet
