// The columns of a reject table, which are a stored format.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy::reject_columns {

struct Column {
    const char* name;
    Oid type;
    bool nullable;
};

enum Number : uint8 { loaded_at, target, file, line, column_name, sqlstate, message, raw, text, hash, load };

// Every release must be able to write to a table with just so many.
inline constexpr std::size_t required = 8;

inline constexpr std::array<Column, 11> all{{{"loaded_at", TIMESTAMPTZOID, false},
                                             {"target", TEXTOID, false},
                                             {"file", TEXTOID, true},
                                             {"line", INT8OID, false},
                                             {"column_name", TEXTOID, true},
                                             {"sqlstate", TEXTOID, false},
                                             {"message", TEXTOID, false},
                                             {"raw", BYTEAOID, false},
                                             {"row_text", TEXTOID, true},
                                             {"row_hash", INT8OID, true},
                                             {"parallel_copy_load", JSONBOID, true}}};

// A larger row is kept only as bytes, so that it is not held in memory several times more.
inline constexpr std::size_t max_text_size = std::size_t{8} * 1024 * 1024;

// The others count only together. One name is nobody else's, so a user's own columns are never taken for
// them.
bool has_all(Oid table);

int64 hash_of(std::string_view row_text);

// As the column "target" has it.
const char* name_of(Oid table);

Datum string_datum(std::string_view bytes);

} // namespace parallel_copy::reject_columns
