// The query that finds which values of a foreign key have no parent, and locks the parents of the others.
#pragma once

#include "server/queries.hpp"

namespace parallel_copy {

class ParentQuery {
public:
    // The query stops at this many.
    static constexpr std::size_t max_missing = 100'000;

    ParentQuery(Oid constraint, TupleDesc key_columns) : constraint_(constraint), key_columns_(key_columns) {}

    // Call within with_queries(), which the result does not outlast. Ends "keys".
    std::span<HeapTuple> find_missing(Tuplestorestate* keys);

private:
    void keep_plan(const char* query);

    Oid constraint_;
    TupleDesc key_columns_;
    MemoryContext context_ = CurrentMemoryContext;
    SPIPlanPtr plan_ = nullptr;
    MemoryContextCallback cleanup_{};
};

} // namespace parallel_copy
