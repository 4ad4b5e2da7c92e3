// Parquet has no type for a duration. Arrow writes a bare number, and its unit in a schema of its own.
#pragma once

#include "pure/parquet/schema.hpp"

namespace parallel_copy::parquet {

// Takes that schema as the footer has it. One that is malformed, or has other leaves, changes nothing.
void mark_durations(Host& host, std::string_view base64, std::span<Leaf> leaves);

} // namespace parallel_copy::parquet
