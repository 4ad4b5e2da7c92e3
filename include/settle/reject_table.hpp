// The table that keeps rejected rows. It is written with the caller's rights, by ordinary statements.
#pragma once

#include "model/reject.hpp"

extern "C" {
#include "datatype/timestamp.h"
#include "utils/tuplestore.h"
}

namespace parallel_copy {

class RejectTable {
public:
    // Creates the table if it is absent, and makes sure that the caller can insert into it.
    RejectTable(const char* name, Relation target);

    // "file" may be null. "raw" is the row as it was read.
    void add(const Reject& reject, const char* file, uint64 line, const bytea* raw);
    // Inserts the rows, in the order in which they were added.
    void close();

    const char* name() const { return name_; }

private:
    void run_insert(const char* prefix);

    const char* name_; // Qualified and quoted.
    Datum target_name_;
    TimestampTz loaded_at_;
    TupleDesc columns_;
    Tuplestorestate* rows_;
};

} // namespace parallel_copy
