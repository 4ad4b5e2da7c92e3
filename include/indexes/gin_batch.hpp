// Gathers entries for a GIN index and inserts them key by key.
//
// It bypasses the pending list, whose cleanup relies on a page lock that workers do not keep from each other.
#pragma once

#include "indexes/open_index.hpp"

namespace parallel_copy {

class GinBatch {
public:
    explicit GinBatch(Relation index);

    void add(const IndexValues& key, ItemPointer row);
    std::size_t bytes_in_use() const;
    void flush();

private:
    struct State;

    State* state_;
    MemoryContext memory_;
};

} // namespace parallel_copy
