// The table that keeps rejected rows. It is written with the caller's rights, by ordinary statements.
#pragma once

#include "model/reject.hpp"
#include "settle/load_description.hpp"

extern "C" {
#include "datatype/timestamp.h"
#include "utils/tuplestore.h"
}

namespace parallel_copy {

class RejectTable {
public:
    // What a table with the columns for retry() also keeps of a row.
    struct Extras {
        std::optional<std::string_view> text;
        std::size_t description = 0; // Its place among those that close() gets.
    };

    // Creates the table if it is absent, and makes sure that the caller can insert into it.
    RejectTable(const char* name, Relation target);

    bool keeps_descriptions() const { return keeps_descriptions_; }
    // "file" may be null. "raw" is the row as it was read.
    void add(const Reject& reject, const char* file, uint64 line, const bytea* raw, const Extras& extras);
    // Inserts the rows, in the order in which they were added.
    void close(std::span<const LoadDescription> descriptions);

private:
    void run_insert(const char* prefix);

    Oid table_ = InvalidOid;
    const char* name_; // Qualified and quoted.
    bool keeps_descriptions_;
    const char* target_name_;
    TimestampTz loaded_at_;
    TupleDesc columns_;
    Tuplestorestate* rows_;
    TupleDesc description_column_;
    Tuplestorestate* descriptions_;
};

} // namespace parallel_copy
