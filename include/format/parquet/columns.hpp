// The columns of Parquet files, and those of the table that they go to.
#pragma once

#include "source/input.hpp"

namespace parallel_copy::parquet {

struct FileColumn {
    const char* name; // In the database's encoding, of any length, and possibly empty or not unique.
    Oid type;         // It holds every value, but for nanoseconds.
    int32 typmod;
};

// For one file of the input, which this stores first.
std::span<const FileColumn> describe_file(Input& input, std::size_t number);

// As Format::map_fields. It stores the input, and refuses any file whose metadata has a fault.
void map_fields(Input& input, Relation target, InputPlan& plan);

} // namespace parallel_copy::parquet
