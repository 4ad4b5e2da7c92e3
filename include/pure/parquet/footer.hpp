// The metadata at the end of a file. That of the row groups is read one group at a time.
#pragma once

#include "pure/parquet/schema.hpp"

namespace parallel_copy::parquet {

// With the format's numbers.
enum class Codec : std::uint8_t { none, snappy, gzip, lzo, brotli, hadoop_lz4, zstd, lz4, unknown };

// One leaf's part of a row group.
struct ColumnChunk {
    std::uint64_t start = 0;
    std::uint64_t entries = 0; // Values, nulls and empty lists.
    std::uint64_t decoded_size = 0;
    Codec codec = Codec::none;
    Fault fault; // It matters only if the column is to be read.
};

struct RowGroup {
    std::uint64_t rows = 0;
    std::uint64_t next = 0; // Where the metadata of the next one starts, if there is one.
    Buffer<ColumnChunk> columns;
};

struct Footer {
    Schema schema;
    std::uint64_t end = 0;
    // These are known only if all is read, and so are the durations in the schema.
    std::uint64_t first_group = 0;
    std::uint64_t groups = 0;
    std::uint64_t rows = 0;
};

enum class Extent : std::uint8_t { schema, all };

bool read_footer(Host& host, Extent extent, Footer& footer);
bool read_row_group(Host& host, const Footer& footer, std::uint64_t offset, RowGroup& group);

} // namespace parallel_copy::parquet
